"""Page images: decoding them, and making them fit to read."""
