"""Decides which of a partition's items have to be computed, and which keep their stored rows."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from typecase.graph.steps import Item, Scope, Step
from typecase.home.settings import Settings
from typecase.home.settings_file import setting_value
from typecase.home.storage import ItemRecord, Manifest, digest_of

NOT_MADE = "not made yet"


@dataclass(frozen=True)
class Task:
    """One item of a plan, which is either computed or keeps its stored rows."""

    item: Item
    fingerprint: str
    reuse: ItemRecord | None
    """The stored record whose rows are kept, or None if the item has to be computed."""


@dataclass(frozen=True)
class Plan:
    """What a step has to do to bring one partition up to date."""

    recipe: dict[str, str]
    tasks: list[Task]
    stale_because: str | None
    """Why the stored partition is stale, in words for the user, or None if it is up to date."""


def fingerprint_of(recipe: Mapping[str, str], item: Item) -> str:
    """Return a hash of all that an item's rows depend on: the recipe and the item's inputs."""
    return digest_of([recipe, item.made_from])


def stands(old: ItemRecord, item: Item, fingerprint: str) -> bool:
    """Tell whether an item's rows need not be made again: nothing has changed, or its source is gone."""
    return item.made_from is None or old.fingerprint == fingerprint


def recipe_of(step: Step, settings: Settings) -> dict[str, str]:
    """Return a step's recipe: its code version, the settings that it reads, and its model, by name."""
    recipe = {"code version": str(step.version)} | {name: str(setting_value(settings, name)) for name in step.settings}
    return recipe | {"model": step.model(settings)} if step.model else recipe


def recipe_change(old: Mapping[str, str], new: Mapping[str, str]) -> str:
    """Return what differs between two recipes, in words for the user. It is empty if nothing does."""
    changed = (name for name, value in new.items() if old.get(name) != value)
    return "; ".join(f"{name} changed from {old.get(name)} to {new[name]}" for name in changed)


def make_plan(
    step: Step,
    scope: Scope,
    stored: Manifest | None,
    *,
    redo: bool = False,
    retry: Collection[str] = (),
    recipe: dict[str, str] | None = None,
) -> Plan:
    """Decide, for each item, whether its stored rows still stand. Reads footers, never rows."""
    recipe = recipe or recipe_of(step, scope.settings)
    tasks = []
    for item in step.items(scope):
        fingerprint = fingerprint_of(recipe, item)
        old = stored.items.get(item.key) if stored else None
        is_forced = item.made_from is not None and (redo or (old and old.error and item.key in retry))
        if old and stands(old, item, fingerprint) and not is_forced:
            tasks.append(Task(item, old.fingerprint, old))
        else:
            tasks.append(Task(item, fingerprint, None))
    return Plan(recipe, tasks, _why_stale(recipe, tasks, stored))


def _why_stale(recipe: dict[str, str], tasks: list[Task], stored: Manifest | None) -> str | None:
    if stored is None:
        return NOT_MADE
    if change := recipe_change(stored.recipe, recipe):
        return change
    keys = {task.item.key for task in tasks}
    counts = {
        "new": len(keys - stored.items.keys()),
        "changed": sum(not task.reuse and task.item.key in stored.items for task in tasks),
        "gone": len(stored.items.keys() - keys),
    }
    return ", ".join(f"{count} {what}" for what, count in counts.items() if count) or None
