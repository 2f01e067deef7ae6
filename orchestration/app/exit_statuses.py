"""How a command ends, when not with 0."""

FAILED, WRONG_USAGE, FINISHED_WITH_REJECTS, INTERRUPTED = 1, 2, 3, 130
