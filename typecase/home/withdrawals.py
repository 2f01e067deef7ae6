"""The list of what has been withdrawn from a pipeline. It lies in the registry, beside the shards."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from typecase.errors import BadSetting
from typecase.home.files import write_text
from typecase.home.shards import Record, ids_in
from typecase.wording import listed


@dataclass(frozen=True, slots=True)
class Withdrawal:
    """A volume, issue or scan that the user has withdrawn, and how far its removal has got."""

    item_id: str
    kind: Literal["volume", "issue", "scan"]
    source: str
    shard: str
    record: Record
    """The item's registry record, kept to recognise and restore it. A scan has its issue's, with that page alone."""
    other_files: list[str]
    """The files that hold the same item in other formats."""
    date: str = ""
    by_path: bool = False
    """Whether it was withdrawn by its path, along with all that its source holds."""
    sampled_for: str | None = None
    """The language whose models were sampled from it."""
    left_in: Literal["tables", "exports"] | None = "tables"
    """Where it has to be taken out next, or None once it is gone from everywhere."""

    @property
    def ids(self) -> set[str]:
        """Return the item's id and, for an issue, the ids of its scans."""
        return ids_in({self.item_id: self.record})


def load_withdrawals(registry: Path) -> list[Withdrawal]:
    try:
        return [Withdrawal(**stored) for stored in json.loads(list_file(registry).read_bytes())]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError) as error:
        raise BadSetting(f"{list_file(registry)} is damaged ({error}). Restore it from a backup.") from error


def save_withdrawals(registry: Path, withdrawals: Iterable[Withdrawal]) -> None:
    write_text(list_file(registry), json.dumps([asdict(each) for each in withdrawals]))


def list_file(registry: Path) -> Path:
    """Return the file that lists a registry's withdrawals."""
    return registry / "withdrawn.json"


def ids_of(withdrawals: Iterable[Withdrawal]) -> set[str]:
    """Return the ids of the withdrawn items, with those of the issues' scans."""
    return {name for each in withdrawals for name in each.ids}


def kept_out_note(names: Iterable[str]) -> list[str]:
    """Return the note that tells the user which items were not added because they are withdrawn, if any."""
    return listed("Not added, as withdrawn (`typecase withdraw --undo` lets them in)", list(dict.fromkeys(names)))
