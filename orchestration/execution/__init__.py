"""Works out what is stale, and carries out a step: its turn, its workers and its checkpoints."""
