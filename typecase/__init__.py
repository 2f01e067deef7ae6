"""What the books and newspapers pipelines share, and what users import."""
