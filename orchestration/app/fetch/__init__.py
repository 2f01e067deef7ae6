"""Sources from outside services."""
