"""The stage that divides a volume's pages into front matter, body and back matter."""

from ib_assets.endmatter.classifier import PageMatter, classify_pages

__all__ = ["PageMatter", "classify_pages"]
