"""The exit statuses of a command that does not end with 0."""

FAILED, WRONG_USAGE, FINISHED_WITH_REJECTS, INTERRUPTED = 1, 2, 3, 130
