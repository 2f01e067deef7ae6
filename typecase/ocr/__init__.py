"""Reading text from images."""
