"""Its place in the newspapers graph."""

from typecase.steps import Step

EXPORT_STEPS: tuple[Step, ...] = ()
