"""What people have corrected: a file of JSON Lines for each volume or scan, in which a later line wins."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from typecase.formats.decoding import decode_lines
from typecase.home import Home
from typecase.home.file_names import possible_stems
from typecase.home.files import write_text

_PageKind = Literal["role", "matter", "type", "text", "order", "split", "join", "headline", "misreading", "confirmed"]
_Kind = Literal[_PageKind, "distinct", "title", "author", "year"]
Position = Annotated[int, Field(ge=0, lt=2**31)]

CONFIRMED = "confirmed"
"""The kind of correction by which a person says that a page to check is right. Its value is the kind of doubt."""


class Correction(BaseModel):
    """One correction that a person has made: one line of an item's file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    item: str
    kind: _Kind
    page: Position | None = None
    line: Position | None = None
    boxes: tuple[tuple[int, int, int, int], ...] = ()
    """The crop's box, both of a join's, or every crop's in its new order. Their numbers change with each cutting."""
    value: str = ""
    anchor: str
    """A hash of the line, the page or the scan as it was. A join has one for each of its two lines."""
    about: str = ""
    """The first words of what was corrected, for people."""
    saved: str
    """The time of saving. Corrections that were saved together share it, and are undone together."""


@dataclass(frozen=True)
class Unreadable:
    """A line or a file of corrections that cannot be read, and why."""

    fault: str


Saved = Sequence[tuple[int, Correction | Unreadable]]
"""An item's corrections, each with its line number in the file."""


def corrections_file(home: Home, pipeline: str, item: str) -> Path:
    return home.path / "corrections" / pipeline / f"{possible_stems(item)[1]}.jsonl"


def load_corrections(home: Home, pipeline: str, item: str) -> Saved:
    file = corrections_file(home, pipeline, item)
    return [(number, _parsed(file, number, line, item)) for number, line in enumerate(_lines(file)) if line.strip()]


def corrected_items(home: Home, pipeline: str) -> Iterator[str]:
    """Yield the id of each item that has a file of corrections."""
    return (item for _, item in _owners(home, pipeline) if isinstance(item, str))


def stray_files(home: Home, pipeline: str) -> Iterator[str]:
    """Yield what is wrong with each file of corrections that belongs to no item."""
    return (f"{file}: {owner.fault}" for file, owner in _owners(home, pipeline) if isinstance(owner, Unreadable))


def _owners(home: Home, pipeline: str) -> Iterator[tuple[Path, str | Unreadable]]:
    """Yield each file of corrections with its item's id, or with the reason why it has no item."""
    for file in sorted((home.path / "corrections" / pipeline).glob("*.jsonl")):
        parsed = [_parsed(file, number, line) for number, line in enumerate(_lines(file)) if line.strip()]
        items_by_file = {
            corrections_file(home, pipeline, each.item): each.item for each in parsed if isinstance(each, Correction)
        }
        if items_by_file:
            yield (
                file,
                items_by_file.get(file)
                or Unreadable(f"it is not read under this name. Rename it {next(iter(items_by_file)).name}."),
            )
        elif parsed and isinstance(parsed[0], Unreadable):
            yield file, parsed[0]


def save_corrections(home: Home, pipeline: str, item: str, new: list[Correction]) -> None:
    """Add corrections, unless they only repeat the last that were saved, as a double click's do."""
    added = [each.model_dump_json(exclude_defaults=True) for each in new]
    with corrections_lock(home, pipeline):
        last = [each for _, each in load_corrections(home, pipeline, item)][-len(new) :]
        if [each.model_copy(update={"saved": new[0].saved}) for each in last if isinstance(each, Correction)] != new:
            _rewrite(corrections_file(home, pipeline, item), lambda lines: [*lines, *added])


def corrections_lock(home: Home, pipeline: str) -> FileLock:
    """Return the lock to hold from reading corrections to saving one that depends on them. It is re-entrant."""
    return _lock(home.path / "corrections" / pipeline)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / ".lock", is_singleton=True)


def undo_corrections(home: Home, pipeline: str, item: str, saved: str) -> None:
    """Remove those of an item's corrections that were saved at the time `saved`."""
    file = corrections_file(home, pipeline, item)
    _rewrite(file, lambda lines: [line for line in lines if getattr(_parsed(file, 0, line), "saved", None) != saved])


def _lines(file: Path) -> list[str]:
    # Not `splitlines`, which would also cut at a line separator inside a string.
    return decode_lines(file.read_bytes()).rstrip("\n").split("\n") if file.exists() else []


def _parsed(file: Path, number: int, line: str, item: str | None = None) -> Correction | Unreadable:
    where = f"{file.name}, line {number + 1}"
    try:
        correction = Correction.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        cause = " ".join([*map(str, first["loc"]), first["msg"].lower()])
        return Unreadable(f"{where} cannot be read ({cause}). Mend the line or delete it.")
    if item not in (None, correction.item):
        return Unreadable(f"{where} is about {correction.item}, which has a file of its own. Move it there.")
    return correction


def _rewrite(file: Path, change: Callable[[list[str]], list[str]]) -> None:
    """Apply `change` to the file's lines, under the lock. Lines that cannot be read stay, for their author to mend."""
    with _lock(file.parent):
        if lines := [line for line in change(_lines(file)) if line.strip()]:
            write_text(file, "".join(f"{line}\n" for line in lines))
        else:
            file.unlink(missing_ok=True)
