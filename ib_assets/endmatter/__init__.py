"""The stage that divides a volume's pages into front matter, body and back matter."""
