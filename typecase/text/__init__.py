"""Text tools: normalising, hashing, languages, hyphens and sentences."""
