"""The exports that give each volume a file of its own."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ib_assets.export.markdown import as_markdown
from ib_assets.export.plain import as_jsonl, as_text
from ib_assets.export.volume import CleanVolume
from typecase.home.file_names import file_stem
from typecase.home.files import write_text

RENDERERS: dict[str, tuple[str, Callable[[CleanVolume], str]]] = {
    "text": (".txt", as_text),
    "markdown": (".md", as_markdown),
    "jsonl": (".jsonl", as_jsonl),
}


def file_names(out: Path, style: str, every_id: Sequence[str]) -> dict[str, Path]:
    """Volumes that are left out take their names too, so that no filter renames a file."""
    taken: set[str] = set()
    return {volume_id: out / (file_stem(volume_id, taken) + RENDERERS[style][0]) for volume_id in every_id}


def write_files(out: Path, style: str, volumes: Iterable[CleanVolume], every_id: Sequence[str]) -> list[Path]:
    """Returns the files in `out` that are named for a volume, and that were not written this time."""
    render, unwritten = RENDERERS[style][1], file_names(out, style, every_id)
    for volume in volumes:
        write_text(unwritten.pop(volume.record["volume_id"]), render(volume))
    return [path for path in unwritten.values() if path.is_file()]
