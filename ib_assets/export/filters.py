"""An export's filters, and how they are read from the command line."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ib_assets.annotations.tables import BPB, PARAGRAPH_LANGUAGES, PARAGRAPH_QUALITY
from ib_assets.endmatter.tables import ENDMATTER, MATTERS
from ib_assets.export.volume import MARK_TABLES
from ib_assets.text import tables
from typecase.errors import BadSetting
from typecase.graph.tables import Table
from typecase.text.language import UNDETERMINED, language_code
from typecase.text.ranges import Bounds, read_bounds, read_years

_MAX_PERCENTILE = 100
_SHARE = re.compile(r"\s*(?P<number>\d+(?:\.\d*)?|\.\d+)\s*(?P<percent>%)?\s*")
_KINDS = next(column.choices for column in tables.BLOCKS.columns if column.name == "kind")


@dataclass(frozen=True)
class Filters:
    """The options that narrow a books export. Each that is left empty lets everything through."""

    ids: tuple[Path, ...] = ()
    rights: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    years: Bounds | None = None
    paragraph_languages: tuple[str, ...] = ()
    bpb: Bounds | None = None
    bpb_percentiles: Bounds | None = None
    withhold: tuple[Path, ...] = ()
    no_duplicate_volumes: bool = False
    no_duplicates: bool = False
    matters: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    max_misread: float | None = None
    min_prose: float | None = None
    no_variants: bool = False
    preset: str | None = None
    """The name of the preset that gave the options which the user did not."""

    @property
    def uses_variants(self) -> bool:
        """Tell whether the kept copy takes the better readings of other scans."""
        return self.no_duplicates and not self.no_variants

    @property
    def judges_quality(self) -> bool:
        return bool(self.kinds) or self.max_misread is not None or self.min_prose is not None

    @property
    def reads(self) -> tuple[Table, ...]:
        """Return the tables that these filters judge by."""
        reads: list[Table] = []
        if self.paragraph_languages:
            reads.append(PARAGRAPH_LANGUAGES)
        if self.bpb or self.bpb_percentiles:
            reads.append(BPB)
        if self.judges_quality:
            reads.append(PARAGRAPH_QUALITY)
        if self.withhold or self.no_duplicates or self.no_duplicate_volumes:
            reads += MARK_TABLES
        return (*reads, *([tables.PARAGRAPHS] if reads else []), *([ENDMATTER] if self.matters else []))

    def as_options(self) -> list[str]:
        """Return the filters as they would be typed. A file has only its name, as a dataset's card is made public."""
        values = {
            "--preset": self.preset,
            "--ids": ", ".join(path.name for path in self.ids),
            "--rights": ", ".join(self.rights),
            "--language": ",".join(self.languages),
            "--years": self.years,
            "--paragraph-language": ",".join(self.paragraph_languages),
            "--bpb": self.bpb,
            "--bpb-percentiles": self.bpb_percentiles,
            "--kind": ",".join(self.kinds),
            "--max-misread": _percent(self.max_misread),
            "--min-prose": _percent(self.min_prose),
            "--withhold": ", ".join(path.name for path in self.withhold),
            "--no-duplicate-volumes": self.no_duplicate_volumes,
            "--no-duplicates": self.no_duplicates,
            "--keep-duplicates": bool(self.preset) and not self.no_duplicates,
            "--no-variants": self.no_variants,
            "--matter": ",".join(self.matters),
        }
        return [option if value is True else f"{option} {value}" for option, value in values.items() if value]

    def to_record(self) -> dict[str, Any]:
        """Return the filters as JSON values, with absolute paths, for `from_record` to read back."""
        lists = {"ids": self.ids, "withhold": self.withhold}
        return asdict(self) | {name: [str(path.absolute()) for path in paths] for name, paths in lists.items()}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Filters":
        values: dict[str, Any] = record | {
            name: tuple(value) for name, value in record.items() if isinstance(value, list)
        }
        values |= {name: Bounds(**value) for name, value in record.items() if isinstance(value, dict)}
        values |= {name: tuple(map(Path, record[name])) for name in ("ids", "withhold")}
        return cls(**values)


PRESETS = {
    "training": Filters(
        no_duplicates=True,
        matters=("body",),
        kinds=("paragraph", "heading", "verse", "caption"),
        max_misread=0.002,
        min_prose=0.75,
    )
}


def read_filters(
    *,
    ids: Sequence[Path],
    rights: Sequence[str],
    language: Sequence[str],
    years: str | None,
    paragraph_language: Sequence[str],
    bpb: str | None,
    bpb_percentiles: str | None,
    withhold: Sequence[Path],
    no_duplicate_volumes: bool,
    no_duplicates: bool | None,
    matter: Sequence[str],
    kind: Sequence[str],
    max_misread: str | None,
    min_prose: str | None,
    no_variants: bool,
    preset: str | None,
) -> Filters:
    """Return the filters that the command line's options give, or raise `BadSetting`. They override a preset's."""
    if not all(map(str.strip, rights)):
        raise BadSetting("--rights is empty. Give a value as `book_volumes.rights` has it, such as `pd`.")
    defaults = PRESETS[preset] if preset else Filters()
    return replace(
        defaults,
        preset=preset,
        ids=tuple(ids),
        rights=tuple(rights),
        languages=_languages("--language", language),
        years=read_years("--years", years),
        paragraph_languages=_languages("--paragraph-language", paragraph_language),
        bpb=read_bounds("--bpb", bpb, "1.2-3.5"),
        bpb_percentiles=_percentiles(bpb_percentiles),
        withhold=tuple(withhold),
        no_duplicate_volumes=no_duplicate_volumes,
        no_duplicates=defaults.no_duplicates if no_duplicates is None else no_duplicates,
        no_variants=no_variants,
        matters=_chosen("--matter", matter, MATTERS, "part of a book") or defaults.matters,
        kinds=_chosen("--kind", kind, _KINDS, "kind of block") or defaults.kinds,
        max_misread=defaults.max_misread if max_misread is None else _share("--max-misread", max_misread),
        min_prose=defaults.min_prose if min_prose is None else _share("--min-prose", min_prose),
    )


def _items(values: Sequence[str]) -> list[str]:
    """Return the items of an option that may be repeated, or given as a list with commas."""
    return [item.strip() for value in values for item in value.strip(", ").split(",")]


def _languages(option: str, values: Sequence[str]) -> tuple[str, ...]:
    codes = []
    for name in _items(values):
        # The dataset prints `und` as UNKNOWN.
        if not (code := UNDETERMINED if name.lower() == "unknown" else language_code(name)):
            raise BadSetting(f"{option}: {name!r} is not a language. Give ISO 639 codes, such as `eng` or `de,fr`.")
        codes.append(code)
    return tuple(dict.fromkeys(codes))


def _chosen(option: str, values: Sequence[str], choices: Sequence[str], what: str) -> tuple[str, ...]:
    given = [name.lower() for name in _items(values)]
    if odd := [name for name in given if name not in choices]:
        raise BadSetting(f"{option}: {odd[0]!r} is no {what}. Give any of {', '.join(choices)}.")
    return tuple(name for name in choices if name in given)


def _share(option: str, text: str) -> float:
    found = _SHARE.fullmatch(text)
    if not found or (share := float(found["number"]) / (100 if found["percent"] else 1)) > 1:
        raise BadSetting(f"{option}: {text!r} is not a share. Give one from 0 to 1, or a percentage: 0.02 or 2%.")
    return share


def _percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:g}%"


def _percentiles(text: str | None) -> Bounds | None:
    band = read_bounds("--bpb-percentiles", text, "10-90")
    if band and max(band.least or 0, band.most or 0) > _MAX_PERCENTILE:
        raise BadSetting(f"--bpb-percentiles: {text!r} goes past 100. Give a band such as 10-90.")
    return band
