"""An export's account of its options and of what they dropped, for its card and for the terminal."""

from collections import Counter
from dataclasses import dataclass, field

from typecase.export.markdown import as_literal
from typecase.wording import counted

KEPT = "kept"


@dataclass
class Account:
    """What became of the paragraphs of the volumes that passed the filters on volumes."""

    options: list[str] = field(default_factory=list)
    paragraphs: Counter[str] = field(default_factory=Counter)
    """The number of paragraphs under `KEPT`, and under each reason for dropping one."""
    characters: Counter[str] = field(default_factory=Counter)
    """The characters of those paragraphs."""
    readings: int = 0
    """The number of places at which the export has the better reading of another scan."""

    def as_sentences(self) -> list[str]:
        """Return the account as lines for the terminal."""
        lines = [f"Of {counted(self.paragraphs.total(), 'paragraph')}:"]
        return lines + [f"  {count:>9,}  {share:6.1%} of the text  {fate}" for fate, count, share in self._fates()]

    def as_markdown(self) -> str:
        """Return the account as part of a card."""
        if not self.options:
            return "No filter was applied.\n"
        lines = ["It was exported with these options.", "", *(f"- {as_literal(option)}" for option in self.options)]
        if self.paragraphs.keys() - {KEPT}:
            lines += ["", "When it was exported, this became of the paragraphs. Each counts under its first reason."]
            lines += ["", "| Outcome | Paragraphs | Share of the text |", "|---|---|---|"]
            lines += [f"| {fate} | {count:,} | {share:.1%} |" for fate, count, share in self._fates()]
        if self.readings:
            lines += ["", self.readings_sentence()]
        return "\n".join(lines) + "\n"

    def readings_sentence(self) -> str:
        return f"At {counted(self.readings, 'place')}, the text has the better reading of another scan of its edition."

    def _fates(self) -> list[tuple[str, int, float]]:
        order = sorted(self.paragraphs, key=lambda fate: (fate != KEPT, -self.characters[fate]))
        whole = self.characters.total() or 1
        return [
            (fate if fate == KEPT else f"dropped as {fate}", self.paragraphs[fate], self.characters[fate] / whole)
            for fate in order
        ]
