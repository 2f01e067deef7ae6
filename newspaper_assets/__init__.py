"""The newspapers pipeline: from scans to articles in reading order."""
