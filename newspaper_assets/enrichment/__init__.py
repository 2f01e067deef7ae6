"""The stage that annotates each crop once it has been read: its language, entities, subjects and more."""
