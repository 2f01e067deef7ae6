"""Crop types, from a text classifier and an image classifier."""
