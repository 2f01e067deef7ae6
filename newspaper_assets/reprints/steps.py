"""Its place in the newspapers graph."""

from typecase.steps import Step

REPRINT_STEPS: tuple[Step, ...] = ()
