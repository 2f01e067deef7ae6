"""The stage that gives each crop a type, from a text classifier and an image classifier."""
