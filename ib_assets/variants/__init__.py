"""The stage that compares two scans of one edition, and finds the better reading where they differ."""
