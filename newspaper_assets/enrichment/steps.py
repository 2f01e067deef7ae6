"""The steps that annotate crops. A setting switches each of them off."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.metadata import version

from newspaper_assets.crops.tables import CROPS
from newspaper_assets.enrichment import tables
from newspaper_assets.intake.scan_steps import ONE_PAGE, from_rows, model_needs, switched, switched_pixels
from newspaper_assets.intake.tables import ISSUES
from newspaper_assets.ocr.tables import BEST_TEXT, NEURAL_OCR, TESSERACT_OCR
from typecase.graph.pipelines import Stage
from typecase.graph.steps import Item, Needs, Scope, Step
from typecase.home.settings import Settings
from typecase.home.storage import digest_of
from typecase.models import INT8, identity_of, model_for, model_name, named_model


def check_settings(settings: Settings) -> list[str]:
    """Refuse a file or a setting that a step would refuse hours later. Return notes on how the files were read."""
    from newspaper_assets.enrichment.entities import model_names
    from newspaper_assets.enrichment.place_corrections import read_corrections
    from newspaper_assets.enrichment.subjects import read_subjects
    from newspaper_assets.enrichment.thesaurus import read_thesaurus

    on = settings.enrichment
    model_names(settings.models)
    return [
        *(read_subjects(on.subjects_file)[1] if on.subjects else ()),
        *(read_thesaurus(on.thesaurus_file).notes if on.thesauri else ()),
        *(read_corrections(on.places_file)[1] if on.places else ()),
    ]


def _issue_items(scope: Scope) -> list[Item]:
    issues = scope.input(ISSUES)

    def arguments(key: str) -> tuple[object, ...]:
        return scope.settings, issues.rows(key)

    return [
        Item(issue.key, issue.source, [issue.digest], partial(arguments, issue.key))
        for issue in issues.items.values()
        if not issue.error
    ]


def _corrections(settings: Settings) -> str:
    from newspaper_assets.enrichment.place_corrections import read_corrections

    return f"corrections@{digest_of(read_corrections(settings.enrichment.places_file)[0])}"


def _thesaurus(settings: Settings) -> str:
    from newspaper_assets.enrichment.thesaurus import read_thesaurus

    return read_thesaurus(settings.enrichment.thesaurus_file).identity


def _taggers(settings: Settings) -> str:
    from newspaper_assets.enrichment.entities import model_names

    names = model_names(settings.models).items()
    models = ((code, named_model("entities", name, "models.entities", settings.models)) for code, name in names)
    return ", ".join(f"{code}={model.identity}" for code, model in models)


def _ranker(settings: Settings) -> str:
    from newspaper_assets.enrichment.subjects import read_subjects

    model = model_for("subjects", settings.models)
    embedder = "" if model.folder else f" in {identity_of('text_embeddings', settings)}"
    return f"{model.identity}{embedder}, subjects@{digest_of(read_subjects(settings.enrichment.subjects_file)[0])}"


def _image_needs(settings: Settings) -> Needs:
    """An int8 model is small enough to share a worker, and so a decoded scan, with the steps that read the page."""
    return ONE_PAGE if model_name("image_embeddings", settings.models).startswith(INT8) else model_needs(settings)


def _neural(step: Step, model: Callable[[Settings], str]) -> Step:
    return replace(step, model=model, needs=model_needs, costly=True)


_BOTH = (BEST_TEXT, TESSERACT_OCR)
_STEPS = {
    "places": Step(
        tables.PLACES, 2, "newspaper_assets.enrichment.rows:places", _issue_items, (ISSUES,), model=_corrections
    ),
    "languages": replace(
        from_rows(tables.LANGUAGES, 1, "newspaper_assets.enrichment.rows:languages", *_BOTH),
        model=lambda _: f"lingua@{version('lingua-language-detector')}",
    ),
    "text_stats": from_rows(tables.TEXT_STATS, 1, "newspaper_assets.enrichment.rows:text_stats", *_BOTH, NEURAL_OCR),
    "thesauri": replace(
        from_rows(
            tables.THESAURUS_MATCHES, 1, "newspaper_assets.enrichment.rows:thesaurus_matches", *_BOTH, tables.PLACES
        ),
        model=_thesaurus,
        settings=("enrichment.thesaurus_scope",),
    ),
    "entities": _neural(
        from_rows(tables.ENTITIES, 3, "newspaper_assets.enrichment.rows:entities", *_BOTH, tables.LANGUAGES), _taggers
    ),
    "text_embeddings": _neural(
        from_rows(tables.TEXT_EMBEDDINGS, 3, "newspaper_assets.enrichment.rows:text_embeddings", BEST_TEXT),
        partial(identity_of, "text_embeddings"),
    ),
    "subjects": _neural(
        from_rows(tables.SUBJECTS, 2, "newspaper_assets.enrichment.rows:subjects", BEST_TEXT, tables.TEXT_EMBEDDINGS),
        _ranker,
    ),
}
STAGE = Stage(
    "enrichment",
    (
        *(switched(step, name) for name, step in _STEPS.items()),
        switched_pixels(
            "image_embeddings",
            tables.IMAGE_EMBEDDINGS,
            2,
            "newspaper_assets.enrichment.rows:image_embeddings",
            CROPS,
            model=partial(identity_of, "image_embeddings"),
            needs=_image_needs,
        ),
    ),
)
