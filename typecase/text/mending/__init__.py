"""Mends the words that OCR misread, by the confusions that it learns from each text itself.

`mender.py` tells how the parts fit together, and docs/mending.md what they change and what they leave.
"""
