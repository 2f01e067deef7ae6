"""Renders an evaluation as a page of differences that needs no other file and no network."""

from collections import Counter
from collections.abc import Iterator, Sequence

from jinja2 import Environment, PackageLoader

from orchestration.app.evaluation.results import NORMALISATION, Evaluation, Totals, page_name
from typecase.evaluation.comparison import Section
from typecase.evaluation.rates import Difference, differences

MAX_SECTIONS = 1000
"""A browser slows down on more passages than this, so only those with the most errors are shown."""
_CONTEXT_WORDS = 6
_MAX_COMMONEST, _MAX_COMMON_CHARS = 20, 30


def evaluation_page(evaluation: Evaluation) -> str:
    """Return the evaluation as HTML."""
    sections = [section for result in evaluation.results for section in result.comparison.sections]
    worst = sorted(sections, key=lambda each: -max(each.source_errors.characters, each.clean_errors.characters))
    templates = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return templates.get_template("page.html").render(
        evaluation=evaluation,
        normalisation=NORMALISATION,
        shown={id(section) for section in worst[:MAX_SECTIONS]},
        section_count=len(sections),
        commonest=_commonest(sections),
        identity=id,
        marked=_marked,
        page_name=page_name,
        totals_of=Totals.of,
    )


def _marked(read: str, truth: str) -> Iterator[Difference]:
    """Yield the differences, with only a few words of each long stretch that is right."""
    for each in differences(read, truth):
        if each.truth == each.read and len(words := each.truth.split(" ")) > 3 * _CONTEXT_WORDS:
            short = " ".join([*words[:_CONTEXT_WORDS], "[…]", *words[-_CONTEXT_WORDS - 1 :]])
            yield Difference(short, short)
        else:
            yield each


def _commonest(sections: Sequence[Section]) -> list[tuple[Difference, int, int]]:
    """Return the misreadings of a word that recur most, with their counts in the source and in the clean text."""
    source, clean = Counter[Difference](), Counter[Difference]()
    for section in sections:
        for counts, read in ((source, section.source), (clean, section.clean)):
            counts.update(
                Difference(each.truth.strip(), each.read.strip())
                for each in differences(read, section.truth)
                if each.truth != each.read and all(0 < len(side) <= _MAX_COMMON_CHARS for side in each)
            )
    return [(each, source[each], clean[each]) for each, n in (source | clean).most_common(_MAX_COMMONEST) if n > 1]
