"""Opens partitions in a worker, and runs there the checks that read their rows."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from orchestration.execution.writing import sorting_database
from orchestration.pipelines import step_named
from typecase.graph.steps import Finding, Scope
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.settings import Settings
from typecase.home.storage import Partition


def opened(home: Home, table: Table, key: str, file: Path | None = None) -> Partition:
    """Return a reader of a partition, or of another `file` that stands for it, which can sort what it reads."""
    return Partition(home, table, key, partial(sorting_database, home), file)


@dataclass(frozen=True)
class SentScope:
    """A scope without its open files, which can be sent to a worker."""

    home: Home
    partition: str
    settings: Settings
    inputs: Sequence[tuple[Table, Sequence[str]]]
    """Each input table with the keys of its partitions."""

    @classmethod
    def of(cls, scope: Scope) -> "SentScope":
        inputs = [(parts[0].table, [part.path.stem for part in parts]) for parts in scope.inputs.values() if parts]
        return cls(scope.home, scope.partition, scope.settings, inputs)

    @contextmanager
    def opened(self) -> Iterator[Scope]:
        with ExitStack() as files:
            inputs = {
                table.name: [files.enter_context(closing(opened(self.home, table, key))) for key in keys]
                for table, keys in self.inputs
            }
            yield Scope(self.home, self.partition, self.settings, inputs)


def judge(job: tuple[str, str, SentScope]) -> Finding:
    """Return what a step's check, both given by name, finds in its stored partition."""
    name, check_name, sent = job
    step = step_named(name)[1]
    check = next(each for each in step.checks if each.name == check_name)
    with sent.opened() as scope, closing(opened(scope.home, step.table, scope.partition)) as made:
        return check.judge(scope, made)
