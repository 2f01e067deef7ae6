"""Finds what looks wrong in a volume, so that a person can check it and mend it."""
