"""The stage that measures a cleaned volume: how well it was read, its languages, bits per byte and counts."""
