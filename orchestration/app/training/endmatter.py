"""What `typecase train endmatter` does, and what it says when it ends."""

import shlex
from pathlib import Path

from ib_assets.endmatter.classifier import TAUGHT_WEIGHTS
from ib_assets.endmatter.teach import Lesson, teach
from ib_assets.intake.tables import PAGES
from ib_assets.review.corrections import corrected_matters
from typecase.errors import BadSetting
from typecase.home import open_home
from typecase.home.corrections import corrected_items
from typecase.home.files import replacing
from typecase.home.storage import digest_of
from typecase.search.library import Holding, Library, as_holdings
from typecase.wording import counted

_HELD_STILL = 30


def train_endmatter(path: str | None, out: Path | None) -> None:
    library = Library(home := open_home(path))

    def lesson(volume: Holding) -> Lesson:
        return Lesson(library.rows(PAGES, volume)["text"].to_list(), corrected_matters(library.corrections(volume)))

    corrected, volumes = set(corrected_items(home, "books")), as_holdings(library.holdings("books"))
    lessons = [each for volume in volumes if volume.item in corrected and (each := lesson(volume)).corrected]
    if not lessons:
        raise BadSetting(f"{home.path} has no page whose matter is corrected. Correct some in `typecase view`.")
    others = sorted((volume for volume in volumes if volume.item not in corrected), key=lambda v: digest_of(v.item))
    lessons += map(lesson, others[:_HELD_STILL])
    model, marks = teach(lessons)
    out = (out or home.path / "models" / "endmatter").resolve()
    with replacing(out / TAUGHT_WEIGHTS) as scratch, scratch.open("wb") as file:
        model.save(file)
    unseen = "" if marks.unseen is None else f", or {marks.unseen:,} when a volume's own corrections are kept from it"
    print(
        f"Of {counted(marks.corrected, 'corrected page')}, the shipped classifier agrees with {marks.before:,}. "
        f"The new one agrees with {marks.after:,}{unseen}. "
        f"It moves {counted(marks.moved, 'other page')} in the {counted(len(lessons), 'volume')} that it saw."
    )
    if marks.after <= marks.before:
        print("That is no gain. Corrections to more volumes may bring one.")
    command = shlex.join(["typecase", "run", "--home", str(home.path), "--set", f"models.endmatter={out}"])
    print(f"Wrote {out}. To use it, run:\n  {command}")
