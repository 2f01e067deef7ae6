"""Carries out a plan. Workers compute, check and write every row, and this process handles only the items' records."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NoReturn
from uuid import uuid4

from orchestration.execution import checkpoints
from orchestration.execution.assembly import Assembly, Part, Pieces, assemble, remove_pieces
from orchestration.execution.chains import Chain, Later, Results, compute_chain, steps_to_chain
from orchestration.execution.items import Job, compute_item, crashed, job_for
from orchestration.execution.joins import join_for, stage_joined
from orchestration.execution.progress import with_progress
from orchestration.execution.scopes import opened
from orchestration.execution.workers import Workers
from orchestration.execution.writing import Staged
from orchestration.pipelines import step_named
from typecase.errors import MachineFault
from typecase.graph.plans import Plan, Task
from typecase.graph.steps import Scope, Step
from typecase.home.files import publish, unfinished_name
from typecase.home.storage import Partition, partition_path


@dataclass
class Making:
    """One step's work on one partition."""

    step: Step
    scope: Scope
    plan: Plan
    stored: Partition
    workers: Workers
    waiting: Collection[str] = ()
    """The steps of the run that have not finished, for which this one may work ahead."""
    redo: bool = False
    """Whether the user asked to have every item computed again, so that none is taken from what was made ahead."""
    check_not_stopped: Callable[[], None] = lambda: None
    _leftovers: ExitStack = field(default_factory=ExitStack)

    def staged(self) -> Staged:
        """Write the partition under a temporary name."""
        if self.step.joined:
            job = join_for(self.step, self.scope, self.plan)
            return next(self.workers.map(stage_joined, [job], self._died, self.check_not_stopped))
        with self._leftovers:
            pieces = self._leftovers.enter_context(closing(Pieces(checkpoints.folder_of(self.stored.path))))
            ahead, tasks = self._claim(self.step), self.plan.tasks
            parts = {task.item.key: part for task in tasks if (part := self._at_hand(task, ahead))}
            if ahead and ahead.manifest and self._is_all_of(ahead, parts):
                return Staged(ahead.manifest, ahead.path.rename(unfinished_name(self.stored.path)))
            later = Later(self.scope, {}, {})
            if self.step.chained and (due := self._due(parts, but=self.workers.fatal_items)):
                with self.workers.first_in_line(self.check_not_stopped) as let_next_in:
                    later = self._chain(due, pieces, parts, let_next_in)
            parts |= self._computed(self._due(parts), pieces)
            in_order = [parts[task.item.key] for task in tasks]
            own = Assembly(self.scope.home, self.step.table, self.scope.partition, self.plan.recipe, in_order)
            return self._assembled(own, later)

    def _claim(self, step: Step) -> Partition | None:
        """Take for this turn the partition that was made ahead for a step, so that no other run replaces it."""
        home, key = self.scope.home, self.scope.partition
        target = partition_path(home, step.table, key)
        try:
            file = checkpoints.ahead_path(target).rename(unfinished_name(target))
        except FileNotFoundError:
            return None
        self._leftovers.callback(file.unlink, missing_ok=True)
        return opened(home, step.table, key, file)

    def _at_hand(self, task: Task, ahead: Partition | None) -> Part | None:
        """Return the item's part if it is stored or was made ahead, and None if it has to be computed."""
        if task.reuse:
            return Part(task.reuse, str(self.stored.path))
        record = ahead.items.get(task.item.key) if ahead and not self.redo else None
        # What was rejected ahead is tried again, as the cause may have been the chain's memory, or be mended by now.
        is_wanted = record and record.fingerprint == task.fingerprint and not record.error
        return Part(record, str(ahead.path)) if ahead and record and is_wanted else None

    def _is_all_of(self, ahead: Partition, parts: Mapping[str, Part]) -> bool:
        """Tell whether the partition that was made ahead is the very one that the plan asks for."""
        is_whole = len(parts) == len(self.plan.tasks) and ahead.manifest and ahead.manifest.recipe == self.plan.recipe
        return bool(is_whole) and list(ahead.items.values()) == [part.record for part in parts.values()]

    def _due(self, parts: Collection[str], but: Collection[str] = ()) -> list[Task]:
        return [task for task in self.plan.tasks if task.item.key not in parts and task.item.key not in but]

    def _chain(
        self, due: Sequence[Task], pieces: Pieces, parts: dict[str, Part], all_begun: Callable[[], None]
    ) -> Later:
        """Take the items through this step and those that can follow, and add this step's results to `parts`."""
        scope, name = self.scope, self.step.name
        recipes = steps_to_chain(self.step, scope.settings, self.waiting)
        claimed = {each: ahead for each in recipes if (ahead := self._claim(step_named(each)[1]))}
        later, files = Later(scope, recipes, claimed), {each: ahead.path for each, ahead in claimed.items()}
        every = {name: self.plan.recipe} | recipes
        chain = Chain(scope.home, scope.partition, scope.settings, every, files, pieces, uuid4())
        due = sorted(due, key=self._size_class, reverse=True)

        def jobs() -> Iterator[tuple[Chain, str]]:
            yield from ((chain, task.item.key) for task in due)
            all_begun()

        def died(job: tuple[Chain, str]) -> Results:
            # The step that is to blame finds that out in its own turn, and no chain takes the item again.
            self.workers.fatal_items.add(job[1])
            return {}

        made = self.workers.map(compute_chain, jobs(), died, self.check_not_stopped, are_small=True)
        label = f"{name} {scope.partition}" + (f" and {len(recipes)} more" if recipes else "")
        for task, results in zip(due, with_progress(made, label, len(due)), strict=True):
            if (own := results.get(name)) and own.record.fingerprint == task.fingerprint:
                parts[task.item.key] = own
            later.results[task.item.key] = results
            if results and len(results) < len(chain.recipes):
                # A fault of the machine, such as a server that is down, would cost every further item the same wait.
                chain = replace(chain, recipes={each: every[each] for each in results})
        return later

    def _size_class(self, task: Task) -> int:
        """Return about the logarithm of an item's size, so that large items go first and like ones keep their order.

        Until an item has rows that show its size, that of its file stands in.
        """
        records = (part.items.get(task.item.key) for parts in self.scope.inputs.values() for part in parts)
        if (rows := max((record.rows for record in records if record), default=0)) > 1:
            return rows.bit_length()
        try:
            return os.path.getsize(task.item.source).bit_length()  # noqa: PTH202
        except (OSError, ValueError):
            return 0

    def _computed(self, due: Sequence[Task], pieces: Pieces) -> dict[str, Part]:
        """Compute items for this step alone."""
        if not due:
            return {}
        due = sorted(due, key=self._size_class, reverse=True) if self.step.reads_sources else due
        jobs = (job_for(self.step, task.item, task.fingerprint, self.stored.path) for task in due)
        made = self.workers.map(
            partial(_compute_piece, pieces), jobs, lambda job: Part(crashed(job), ""), self.check_not_stopped
        )
        label = f"{self.step.name} {self.scope.partition}"
        return {part.record.key: part for part in with_progress(made, label, len(due))}

    def _assembled(self, own: Assembly, later: Later) -> Staged:
        """Write this partition and those of the later steps, side by side."""
        jobs = [(own, False), *((each, True) for each in later.assemblies([part.record.key for part in own.parts]))]

        def died(job: tuple[Assembly, bool]) -> None:
            if job[0] is own:
                self._died(job)

        with ExitStack() as unwanted:
            made = []
            for staged in self.workers.map(_assemble, jobs, died, self.check_not_stopped, are_small=True):
                made.append(staged)
                if staged:
                    unwanted.callback(staged.discard)
            first, *others = made
            for (assembly, _), staged in zip(jobs[1:], others, strict=True) if later.is_current() else ():
                if staged and staged.file:
                    target = checkpoints.ahead_path(partition_path(assembly.home, assembly.table, assembly.key))
                    with suppress(OSError):
                        target.parent.mkdir(exist_ok=True)
                        publish(staged.file, target)
            assert first and first.file
            return replace(first, file=first.file.rename(unfinished_name(self.stored.path)))

    def _died(self, _: object) -> NoReturn:
        raise MachineFault(
            f"The worker that was writing {self.step.name} {self.scope.partition} died twice, most likely for lack of "
            "memory. Free some memory, and run again."
        )


def _compute_piece(pieces: Pieces, job: Job) -> Part:
    return pieces.leave(compute_item(job))


def _assemble(job: tuple[Assembly, bool]) -> Staged | None:
    """Write a partition. One that is only written ahead may fail, as its own step will then say why."""
    assembly, is_ahead = job
    try:
        staged = assemble(assembly)
    except Exception:
        if is_ahead:
            return None
        raise
    remove_pieces(assembly)
    return staged
