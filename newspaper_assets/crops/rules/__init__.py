"""The `rules` segmenter, which finds a page's crops from its ink, with no trained weights."""
