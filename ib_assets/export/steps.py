"""The export's place in the books graph."""

from typecase.steps import Step

EXPORT_STEPS: tuple[Step, ...] = ()
