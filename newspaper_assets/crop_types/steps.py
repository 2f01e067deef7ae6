"""Its place in the newspapers graph."""

from typecase.steps import Step

TYPE_STEPS: tuple[Step, ...] = ()
