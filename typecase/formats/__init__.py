"""Readers of the formats that libraries hold."""
