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
    kind: str
    """What tells its exports from those of another layout."""
    data: tuple[str, ...]
    """Patterns of its data files, which all lie in one folder."""
    others: tuple[str, ...] = ()
    """Its files beside the card and the skill."""

    @property
    def signature(self) -> str:
        return (
            f"<!-- Written by typecase export {self.kind}. "
            "Keep this line, or the next export will refuse the folder. -->"
        )

    def signed(self, path: Path) -> bool:
        return path.is_file() and self.signature.encode() in path.read_bytes()

    def data_files(self, out: Path) -> list[Path]:
        return [path for pattern in self.data for path in sorted(out.glob(pattern))]


def check_folder(out: Path, layout: Layout) -> None:
    """A dataset's files have common names, so only those of an earlier export may be replaced."""
    at_risk = [] if layout.signed(out / SKILL) else [out / SKILL]
    if not layout.signed(out / CARD):
        at_risk = [out / CARD, *at_risk, *(out / name for name in layout.others), *layout.data_files(out)]
    for path in at_risk:
        if path.exists():
            raise BadSetting(
                f"{path} is not from a Typecase export of this format, and would be lost. "
                "Move it, or name another folder."
            )


@dataclass
class Staging:
    out: Path
    layout: Layout
    files: list[Path] = field(default_factory=list)

    def new_file(self) -> Path:
        self.files.append(unfinished_name(self.out / self.layout.data[0]))
        return self.files[-1]

    def publish(self, names: Sequence[str], documents: Mapping[str, str]) -> None:
        """`names` are those of the new files, in the order in which they were asked for."""
        for name, text in documents.items():
            write_text(self.out / name, text)
        # The old files go first: stopped here, the folder lacks files by their names, and holds nothing withheld.
        for old in self.layout.data_files(self.out):
            old.unlink()
        for file, name in zip(self.files, names, strict=True):
            publish(file, self.out / name)


@contextmanager
def staging(out: Path, layout: Layout) -> Iterator[Staging]:
    """An earlier export stays whole until every new file is ready."""
    remove_unfinished((out / layout.data[0]).parent)
    staged = Staging(out, layout)
    try:
        yield staged
    finally:
        for file in staged.files:
            file.unlink(missing_ok=True)


def remove_unfinished(folder: Path) -> None:
    """What a killed export left behind."""
    for leftover in folder.glob(f".*{UNFINISHED}"):
        leftover.unlink()


def numbered(pattern: str, count: int) -> list[str]:
    """Names as the Hugging Face Hub gives them to the files of a split."""
    return [pattern.replace("*", f"{number:05d}-of-{count:05d}") for number in range(count)]
