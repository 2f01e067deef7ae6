"""Carries out `typecase train crop-types`, and prints how well the new classifiers do."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from newspaper_assets.crop_types.labelling import Label, read_labels, write_sheets
from newspaper_assets.crop_types.retrain import retrain
from newspaper_assets.review.corrections import corrected_values
from orchestration.execution.progress import say
from typecase.errors import BadSetting
from typecase.home import Home, open_home
from typecase.home.corrections import corrected_items
from typecase.home.settings_file import load_settings
from typecase.search.library import Library
from typecase.wording import counted


def draw_sheets(path: str | None, folder: Path, most_scans: int) -> None:
    """Write contact sheets of crops, with a CSV of their types for the user to correct."""
    home = open_home(path)
    with _writing(folder):
        listing, crops = write_sheets(home, load_settings(home.settings_file).limits, folder, most_scans)
    command = shlex.join(["typecase", "train", "crop-types", str(listing), "--home", str(home.path)])
    print(f"Wrote sheets of {counted(crops, 'crop')} in {folder}. Correct the types in {listing.name}, then run:")
    print(f"  {command}")


def train_crop_types(path: str | None, listing: Path | None, out: Path | None) -> None:
    """Fine-tune the classifiers on the labels in `listing`, and on the corrections made in the viewer."""
    home = open_home(path)
    labels, notes = read_labels(listing) if listing else ({}, [])
    for note in notes:
        say(note)
    for scan_id, corrected in _corrected_types(home):
        labels[scan_id] = labels.get(scan_id, {}) | corrected
    if not labels:
        raise BadSetting(
            f"{home.path} has no crop whose type is corrected. Correct some in `typecase view`, "
            "or give --sheets DIR to get crops to label in a CSV."
        )
    out = (out or home.path / "models" / "crop-types").resolve()
    with _writing(out):
        accuracy = retrain(home, load_settings(home.settings_file).limits, labels, out)
    unseen = "" if accuracy.unseen is None else f", or {accuracy.unseen:,} when a scan's own labels are kept from them"
    print(
        f"Of {counted(accuracy.labelled, 'label')}, the shipped classifiers agree with {accuracy.before:,}. "
        f"The new ones agree with {accuracy.after:,}{unseen}."
    )
    if accuracy.after <= accuracy.before:
        print("That is no gain. More labels of the kind that they get wrong may bring one.")
    settings = [part for job in ("text", "image") for part in ("--set", f"models.{job}_types={out}")]
    print(f"Wrote {out}. To use it, run:\n  {shlex.join(['typecase', 'run', '--home', str(home.path), *settings])}")


def _corrected_types(home: Home) -> Iterator[tuple[str, dict[int, Label]]]:
    library = Library(home)
    for scan in filter(None, (library.holding("newspapers", item) for item in corrected_items(home, "newspapers"))):
        if types := corrected_values(library.corrections(scan), "type"):
            yield scan.item, {crop: Label(name, None, f"A correction to {scan.item}") for crop, name in types.items()}


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadSetting(f"{folder} cannot be written ({error.strerror}). Name another folder.") from error
