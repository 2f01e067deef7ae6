"""Articles that share text across issues."""
