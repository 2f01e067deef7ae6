"""What the everyday commands do once `cli` has read their options."""
