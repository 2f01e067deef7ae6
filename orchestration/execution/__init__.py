"""Works out what is stale, and computes it.

`planning` chooses the runs, from what `freshness` finds stale. `runner` executes them for a command, and `updates`
queues them for the UI. Within a step, `turns` takes the locks, and `items` computes each item on the `workers`.
"""
