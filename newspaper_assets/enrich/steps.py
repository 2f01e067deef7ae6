"""Its place in the newspapers graph."""

from typecase.steps import Step

ENRICH_STEPS: tuple[Step, ...] = ()
