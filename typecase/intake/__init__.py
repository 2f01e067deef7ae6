"""What both pipelines need to take in a library's files: discovery, locations, names and the user's catalogue."""
