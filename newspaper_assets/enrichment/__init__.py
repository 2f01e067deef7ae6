"""What is worked out from each crop once it has been read."""
