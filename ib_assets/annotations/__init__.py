"""What is measured of a cleaned volume: how well it was read, its languages, its bits per byte and its counts."""
