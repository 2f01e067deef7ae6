"""Finds the rows and cells of a book's printed tables, from the boxes of their words."""
