"""The YOLO segmenter, through ultralytics: finding crops with any weights, and training new ones."""
