"""Carries out `typecase train endmatter`, and prints how well the new classifier does."""

import shlex
from pathlib import Path

from ib_assets.endmatter.classifier import TAUGHT_WEIGHTS
from ib_assets.endmatter.teach import CorrectedVolume, teach
from ib_assets.intake.tables import PAGES
from ib_assets.review.corrections import corrected_matters
from typecase.errors import BadSetting
from typecase.home import open_home
from typecase.home.corrections import corrected_items
from typecase.home.files import replacing
from typecase.home.storage import digest_of
from typecase.search.library import Holding, Library, as_holdings
from typecase.wording import counted

_UNCORRECTED_VOLUMES = 30
"""How many volumes without corrections join the training, to hold the classifier steady on other books."""


def train_endmatter(path: str | None, out: Path | None) -> None:
    """Fine-tune the classifier of front and back matter on the pages that were corrected in the viewer."""
    library = Library(home := open_home(path))

    def with_corrections(volume: Holding) -> CorrectedVolume:
        return CorrectedVolume(
            library.rows(PAGES, volume)["text"].to_list(), corrected_matters(library.corrections(volume))
        )

    corrected, volumes = set(corrected_items(home, "books")), as_holdings(library.holdings("books"))
    examples = [each for volume in volumes if volume.item in corrected and (each := with_corrections(volume)).corrected]
    if not examples:
        raise BadSetting(f"{home.path} has no page whose matter is corrected. Correct some in `typecase view`.")
    others = sorted((volume for volume in volumes if volume.item not in corrected), key=lambda v: digest_of(v.item))
    examples += map(with_corrections, others[:_UNCORRECTED_VOLUMES])
    model, scores = teach(examples)
    out = (out or home.path / "models" / "endmatter").resolve()
    with replacing(out / TAUGHT_WEIGHTS) as scratch, scratch.open("wb") as file:
        model.save(file)
    unseen = "" if scores.unseen is None else f", or {scores.unseen:,} when a volume's own corrections are kept from it"
    print(
        f"Of {counted(scores.corrected, 'corrected page')}, the shipped classifier agrees with {scores.before:,}. "
        f"The new one agrees with {scores.after:,}{unseen}. "
        f"It moves {counted(scores.moved, 'other page')} in the {counted(len(examples), 'volume')} that it saw."
    )
    if scores.after <= scores.before:
        print("That is no gain. Corrections to more volumes may bring one.")
    command = shlex.join(["typecase", "run", "--home", str(home.path), "--set", f"models.endmatter={out}"])
    print(f"Wrote {out}. To use it, run:\n  {command}")
