"""The viewer: a local web app to read, search, check and correct a home."""

VIEWER_PORT = 8350
