"""The stage that reads each crop twice, and keeps the better text."""
