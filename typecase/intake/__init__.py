"""What both pipelines need to take in a library's files: trees of files, and the user's catalogue."""
