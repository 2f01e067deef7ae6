"""Duplicates across the collection: the books' tables and steps around `typecase.duplicates`."""
