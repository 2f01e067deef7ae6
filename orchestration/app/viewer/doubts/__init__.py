"""Pages to check: the ranked list of what looks wrong, its notice on a page, and the answers to it."""
