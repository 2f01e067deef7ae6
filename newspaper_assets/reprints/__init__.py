"""The stage that finds articles that share text across issues."""
