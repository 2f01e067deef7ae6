"""The model-labelled pages of the sample volumes. docs/endmatter.md gives the labelling rule."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ib_assets.endmatter.classifier import KINDS, Kind
from ib_assets.intake.entry import load_shard
from ib_assets.intake.reading import read_volume
from ib_assets.intake.registry import add_volumes
from typecase.home.settings import Settings
from typecase.home.shards import shard_keys
from typecase.text.normalise import soft


class LabelledVolume(NamedTuple):
    """A sample volume's pages, and the kind of each page that is labelled."""

    name: str
    work: str
    """A name that all copies of one book share, so that they are never split between training and testing."""
    pages: list[str]
    labels: dict[int, Kind]


def labelled_volumes(corpus: Path) -> list[LabelledVolume]:
    """Read the volumes that `labels.json` names from the sample corpus."""
    volumes = []
    for name, entry in json.loads(Path(__file__).with_name("labels.json").read_text(encoding="utf-8")).items():
        pages = read_pages(corpus / "books/volumes" / name)
        if len(pages) != entry["page_count"]:
            raise ValueError(f"{name} was labelled with {entry['page_count']} pages, but now has {len(pages)}")
        labels = {page: kind for kind in KINDS for page in _numbers(entry.get(kind, ""))}
        volumes.append(LabelledVolume(name, entry.get("copy_of", name), pages, labels))
    return volumes


def read_pages(folder: Path) -> list[str]:
    """Return the soft-normalised pages of the one volume in a folder."""
    with TemporaryDirectory() as scratch:
        registry = Path(scratch)
        add_volumes(registry, [folder], shard_size=1, limits=Settings().limits)
        (entry,) = (entry for key in shard_keys(registry) for entry in load_shard(registry, key))
    return [soft(page.text) for page in read_volume(entry, Settings().limits).pages]


def _numbers(ranges: str) -> list[int]:
    """Return the pages of a list such as `2 4-7`."""
    ends = [[int(number) for number in span.split("-")] for span in ranges.split()]
    return [page for span in ends for page in range(span[0], span[-1] + 1)]
