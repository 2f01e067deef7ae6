"""The stage that gives every line a role and a reason, and finds where printed blocks open."""
