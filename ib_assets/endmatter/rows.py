"""The function that makes a volume's rows of `book_endmatter`."""

from ib_assets.endmatter.classifier import classify_pages, load_model
from ib_assets.review.corrections import corrected_matters
from typecase.graph.tables import Columns, Rows, columns_of
from typecase.home.settings import Settings
from typecase.models import model_for


def endmatter(settings: Settings, pages: Rows, corrections: Rows) -> Columns:
    """Return each page's matter and kind, from the classifier and then from a person's corrections."""
    model = load_model(model_for("endmatter", settings.models))
    found = classify_pages(pages["text"].to_list(), model, pages["endmatter"].to_list())
    for page, matter in corrected_matters(corrections).items():
        found[page] = found[page].corrected(matter)
    return {"page": pages["page"], **columns_of(found, "matter", "kind", "confidence")}
