"""Mends the misread words of a page's text, and records each change. `page.py` tells how the parts fit together."""
