"""Takes a source out of every table and export."""
