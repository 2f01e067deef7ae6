"""The annotations' place in the books graph."""

from typecase.steps import Step

MODEL_STEPS: tuple[Step, ...] = ()
"""Those of the whole collection, which run beside `book_language_models`."""
VOLUME_STEPS: tuple[Step, ...] = ()
"""Those of each shard, which follow `book_paragraphs`."""
