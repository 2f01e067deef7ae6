"""A dataset's folder, in which a new export takes the place of an earlier one and of nothing else."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from typecase.errors import BadSetting
from typecase.home.files import UNFINISHED, publish, unfinished_name, write_text

CARD, SKILL = "README.md", "SKILL.md"


@dataclass(frozen=True)
class Layout:
    """The files that make up one kind of dataset."""

    kind: str
    """The name that tells its exports from those of another layout."""
    data: tuple[str, ...]
    """The glob patterns of its data files, which all lie in one folder."""
    others: tuple[str, ...] = ()
    """The names of its other files, apart from the card and the skill."""

    @property
    def signature(self) -> str:
        """Return the line that marks a card or a skill as written by Typecase."""
        return (
            f"<!-- Written by typecase export {self.kind}. "
            "Keep this line, or the next export will refuse the folder. -->"
        )

    def signed(self, path: Path) -> bool:
        """Tell whether a file holds this layout's signature."""
        return path.is_file() and self.signature.encode() in path.read_bytes()

    def data_files(self, out: Path) -> list[Path]:
        return [path for pattern in self.data for path in sorted(out.glob(pattern))]


def jsonl_layout(pipeline: str) -> Layout:
    """Return the layout whose signature marks the card of a pipeline's JSON Lines."""
    return Layout(f"{pipeline} --format jsonl", ("*.jsonl",))


def check_folder(out: Path, layout: Layout) -> None:
    """Raise `BadSetting` if an export to `out` would replace a file that is not from an earlier export.

    A dataset's files have common names, so the user's own may have the same.
    """
    at_risk = [] if layout.signed(out / SKILL) else [out / SKILL]
    if not layout.signed(out / CARD):
        # The card of JSON Lines only declares their types, and gives way to a dataset's.
        is_of_jsonl = any(jsonl_layout(pipeline).signed(out / CARD) for pipeline in ("books", "newspapers"))
        card = [] if is_of_jsonl else [out / CARD]
        at_risk = [*card, *at_risk, *(out / name for name in layout.others), *layout.data_files(out)]
    for path in at_risk:
        if path.exists():
            raise BadSetting(
                f"{path} is not from a Typecase export of this format, and would be lost. "
                "Move it, or name another folder."
            )


@dataclass
class Staging:
    """The new data files of an export, which have temporary names until they are published."""

    out: Path
    layout: Layout
    files: list[Path] = field(default_factory=list)

    def new_file(self) -> Path:
        """Return a temporary path for the next data file."""
        self.files.append(unfinished_name(self.out / self.layout.data[0]))
        return self.files[-1]

    def publish(self, names: Sequence[str], documents: Mapping[str, str]) -> None:
        """Write the documents, and replace the old data files. `names` name the new ones, in the order made."""
        for name, text in documents.items():
            write_text(self.out / name, text)
        # The old files go first: stopped here, the folder lacks files by their names, and holds nothing withheld.
        for old in self.layout.data_files(self.out):
            old.unlink()
        for file, name in zip(self.files, names, strict=True):
            publish(file, self.out / name)


@contextmanager
def staging(out: Path, layout: Layout) -> Iterator[Staging]:
    """Yield a `Staging`, and clear it away afterwards. An earlier export stays whole until every new file is ready."""
    remove_unfinished((out / layout.data[0]).parent)
    staged = Staging(out, layout)
    try:
        yield staged
    finally:
        for file in staged.files:
            file.unlink(missing_ok=True)


def remove_unfinished(folder: Path) -> None:
    """Delete the temporary files that a killed export left behind."""
    for leftover in folder.glob(f".*{UNFINISHED}"):
        leftover.unlink()


def numbered(pattern: str, count: int) -> list[str]:
    """Return names for `count` files, as the Hugging Face Hub gives them to the files of a split."""
    return [pattern.replace("*", f"{number:05d}-of-{count:05d}") for number in range(count)]
