"""What `typecase export` does, and what it says."""
