"""The IO manager, outside a Dagster run."""

from types import SimpleNamespace

from orchestration.io_manager import parquet_io_manager
from orchestration.tags import COMMAND_LINE_TAG


def opened_store(home):
    """As the command line opens it, which leaves the catalog alone."""
    return parquet_io_manager(home).yield_for_execution(
        SimpleNamespace(run=SimpleNamespace(tags=COMMAND_LINE_TAG, parent_run_id=None), instance=None)
    )
