"""Matches the transcriptions, measures each, prints the rates and writes the page."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from orchestration.app.commands.report import check_page_name
from orchestration.app.evaluation.matching import Found, find_items
from orchestration.app.evaluation.page import evaluation_page
from orchestration.app.evaluation.results import NORMALISATION, Evaluation, Result
from orchestration.app.evaluation.texts import TEXTS, Texts
from orchestration.app.evaluation.transcriptions import Transcription, read_transcriptions
from orchestration.app.evaluation.written import log_page, written_pages
from orchestration.app.exporting.readiness import is_made, up_to_date
from orchestration.pipelines import BOOKS, NEWSPAPERS
from typecase.errors import BadInput, BadSetting
from typecase.evaluation.comparison import Comparison, compare
from typecase.evaluation.readings import Line, Page
from typecase.evaluation.tokens import text_tokens
from typecase.home import Home
from typecase.home.files import write_text
from typecase.home.settings_file import load_settings
from typecase.search.library import Holding, Library, as_holdings
from typecase.wording import printable

_MAX_FILES_PRINTED = 10
_WIDTH = 110


def evaluate(kind: str, home: Home, truth: Path, items: Sequence[str], out: Path | None) -> bool:
    """Print the error rates and write the page. Return whether every file was compared."""
    texts, pipeline = TEXTS[kind], BOOKS if kind == BOOKS.name else NEWSPAPERS
    target = (out or home.path / "exports" / f"{kind}-evaluation.html").resolve()
    check_page_name(target)
    if not truth.exists():
        raise BadSetting(f"{truth} does not exist. Give a transcription, or a folder of them.")
    if not all(is_made(home, table) for table in texts.reads):
        remedy = "typecase run" if pipeline.shards(home) else f"typecase {kind} PATH"
        raise BadSetting(f"{home.path} has no clean text of {kind} to evaluate. Run `{remedy}` first.")
    transcriptions, faults = read_transcriptions(truth, load_settings(home.settings_file).limits, written_pages(home))
    if not transcriptions and not faults:
        raise BadSetting(f"{truth} holds no transcriptions. Give plain text, PAGE or ALTO files.")
    if any(each.path == target for each in transcriptions):
        raise BadSetting(f"--out would overwrite the transcription {target}. Give another name.")
    with up_to_date(pipeline, home, texts.reads):
        evaluation = _measured(Library(home), texts, items, transcriptions, faults)
        if evaluation.results:
            write_text(target, evaluation_page(evaluation))
            log_page(home, target, {item for result in evaluation.results for item in result.items})
    for line in _summary(evaluation):
        print(printable(line))
    if not evaluation.results:
        raise BadInput("No file could be compared, so there are no rates and no page was written.")
    print(f"Wrote {target}.")
    return not evaluation.not_compared


def _measured(
    library: Library, texts: Texts, items: Sequence[str], transcriptions: list[Transcription], faults: dict[str, str]
) -> Evaluation:
    # Files come item by item, so only the last item is kept.
    texts = replace(texts, lines=lru_cache(maxsize=1)(texts.lines))
    found = find_items(library, texts, _holdings(library, texts, items), transcriptions)
    results, not_compared = [], dict(faults)
    warnings = [f"{each.name}: {warning}." for each in transcriptions for warning in each.warnings]
    earlier: dict[Page, list[Result]] = defaultdict(list)
    for each in sorted(transcriptions, key=lambda each: [holding.item for holding in found[each].holdings]):
        match = found[each]
        lines = [line for holding in match.holdings for line in _near(texts.lines(library, holding), match.pages)]
        if not lines or not (comparison := compare(text_tokens(each.text), lines)):
            not_compared[each.name] = _why_unmatched(match, texts, narrowed=bool(items))
        elif repeated := _repeated(comparison, earlier):
            not_compared[each.name] = f"it covers the same text as {repeated.name}, which is counted once"
        else:
            results.append(result := Result(each.name, match.by_name, comparison))
            for page in comparison.words_compared:
                earlier[page].append(result)
            warnings += [f"{each.name} has the name of {item}, but not its text." for item in match.misnamed]
    return Evaluation(
        texts, sorted(results, key=lambda result: result.name), dict(sorted(not_compared.items())), warnings
    )


def _holdings(library: Library, texts: Texts, items: Sequence[str]) -> list[Holding]:
    """Return the items that were asked for, or else all."""
    holdings = as_holdings(library.holdings(texts.kind))
    if unknown := sorted({*items} - {holding.item for holding in holdings}):
        raise BadSetting(f"No {texts.noun} has the id {unknown[0]!r}. `{texts.items.name}` lists them.")
    return [holding for holding in holdings if not items or holding.item in items]


def _near(lines: Sequence[Line], pages: set[Page]) -> list[Line]:
    """Return an item's lines from the page before the first matched one to the page after the last."""
    if not (numbers := [page.number for page in pages if page.number is not None and page.item == lines[0].page.item]):
        return list(lines)
    near = range(min(numbers) - 1, max(numbers) + 2)
    return [line for line in lines if line.page.number in near]


def _repeated(comparison: Comparison, earlier: dict[Page, list[Result]]) -> Result | None:
    """Return an earlier result that covers most of the same words, as another format of one page does."""
    own = comparison.words_compared
    for result in {result.name: result for page in own for result in earlier[page]}.values():
        shared = sum(len(words & result.comparison.words_compared.get(page, set())) for page, words in own.items())
        if 2 * shared > sum(map(len, own.values())):
            return result
    return None


def _why_unmatched(match: Found, texts: Texts, *, narrowed: bool) -> str:
    if match.rivals:
        return (
            f"it matches several {texts.noun}s: {', '.join(match.rivals)}. "
            "Choose one with --item ID, or give the file or its folder that id as its name"
        )
    named = f", not even {match.misnamed[0]}, whose name it has" if match.misnamed else ""
    return (
        f"it matches no {texts.noun}{' given by --item' if narrowed else ''}{named}. "
        "Either that text is not there, or it is too short or too badly read to be found"
    )


def _summary(evaluation: Evaluation) -> Iterator[str]:
    if results := evaluation.results:
        for result in results[:_MAX_FILES_PRINTED]:
            source, clean = (result.totals.rates(errors) for errors in (result.totals.source, result.totals.clean))
            yield f"{result.name}: {result.place}. CER {source[0]} in the source, {clean[0]} clean."
        if len(results) > _MAX_FILES_PRINTED:
            yield f"The page lists {len(results) - _MAX_FILES_PRINTED:,} more."
        yield from ("", evaluation.heading, "", f"{'':10}  Character errors (CER)  Word errors (WER)")
        for name, errors in (("Source", evaluation.totals.source), ("Clean text", evaluation.totals.clean)):
            yield "{:10}  {:>22}  {:>17}".format(name, *evaluation.totals.rates(errors))
        yield ""
        for note in (*evaluation.notes, NORMALISATION):
            yield from textwrap.wrap(note, _WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
        yield ""
    yield from (f"Not compared: {name}: {reason}." for name, reason in evaluation.not_compared.items())
