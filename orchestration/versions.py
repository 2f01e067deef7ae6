"""The code and data versions from which Dagster tells that a partition is out of date."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import dagster as dg

from ib_assets.intake.entry import description, entry_stamp, load_shard
from newspaper_assets.intake.reading import stamp
from newspaper_assets.intake.records import load_scans
from orchestration.execution.freshness import Freshness
from orchestration.tags import partition_of
from typecase.errors import TypecaseError
from typecase.graph.pipelines import Pipeline
from typecase.graph.plans import recipe_of
from typecase.graph.steps import Step
from typecase.home import Home
from typecase.home.corrections import corrections_file
from typecase.home.settings import Settings
from typecase.home.shards import ids_in, load_records
from typecase.home.storage import digest_of

DATA_VERSION_TAG = "dagster/data_version"
MADE_FROM_TAG = "typecase/made_from"
"""The tag on a materialisation that holds the digest from `made_from`."""


@dataclass(frozen=True)
class Observed:
    """An input of a shard that is not a table, such as its sources.

    Dagster shows it as an asset that is only observed.
    """

    name: str
    pipeline: str
    stage: str
    description: str
    readers: tuple[str, ...]
    """The names of the steps that read it."""
    version: Callable[[Home, str], str]
    """A function that returns a shard's data version, without opening any source."""


def _volumes_version(home: Home, shard: str) -> str:
    entries = load_shard(home.registry("books"), shard)
    return digest_of([(entry.volume_id, description(entry), entry_stamp(entry)) for entry in entries])


def _issues_version(home: Home, shard: str) -> str:
    registry = home.registry("newspapers")
    return digest_of([load_records(registry, shard), list(map(stamp, load_scans(registry, shard)))])


def _corrections(item: str, pipeline: str, *readers: str) -> Observed:
    def version(home: Home, shard: str) -> str:
        items = sorted(ids_in(load_records(home.registry(pipeline), shard)))
        files = (corrections_file(home, pipeline, each) for each in items)
        return digest_of([file.read_bytes().hex() for file in files if file.exists()])

    about = "What people have corrected in the shard, as the viewer saves it."
    return Observed(f"{item}_saved_corrections", pipeline, "review", about, readers, version)


OBSERVED = (
    Observed(
        "book_sources",
        "books",
        "intake",
        "The shard's volumes: their files, and what was said of them.",
        ("book_volumes", "book_pages"),
        _volumes_version,
    ),
    _corrections("book", "books", "book_volumes", "book_corrections"),
    Observed(
        "newspaper_sources",
        "newspapers",
        "intake",
        "The shard's issues: their files, and what was said of them.",
        ("newspaper_issues", "newspaper_scans"),
        _issues_version,
    ),
    _corrections("newspaper", "newspapers", "newspaper_corrections"),
)


def observed_by(step: Step) -> list[Observed]:
    """Return the observed assets that the step reads."""
    return [each for each in OBSERVED if step.name in each.readers]


def named_recipe(step: Step, settings: Settings) -> dict[str, str]:
    """Return the step's recipe with Hub models by their names, so that loading the definitions downloads nothing."""
    try:
        return recipe_of(step, settings.model_copy(update={"models": settings.models.by_name_only()}))
    except TypecaseError:
        return {"code version": str(step.version)}  # The step itself will say what is wrong.


def code_version(step: Step, settings: Settings) -> str:
    """Return the step's version with a digest of its recipe, so that a changed setting shows as changed code."""
    return f"{step.version}-{digest_of(named_recipe(step, settings))[:8]}"


def made_from(freshness: Freshness, step: Step, key: str) -> str:
    """Return a digest of all that Dagster compares for a partition, as it is now."""
    inputs = [
        (summary := freshness.summary(freshness.step(table.name), part)) and summary.data_version
        for table in step.inputs
        for part in freshness.partitions_read(step, table, key)
    ]
    observed = [each.version(freshness.home, key) for each in observed_by(step)]
    return digest_of([code_version(step, freshness.settings), inputs, observed])


def new_observations(
    instance: dg.DagsterInstance, home: Home, observed: Iterable[Observed], shard: str
) -> list[dg.AssetObservation | dg.AssetMaterialization]:
    """Return the events for each observed asset whose shard has changed since the instance last saw it."""
    new: list[dg.AssetObservation | dg.AssetMaterialization] = []
    for each in observed:
        tags = {DATA_VERSION_TAG: each.version(home, shard), f"{DATA_VERSION_TAG}_is_user_provided": "true"}
        own = dg.AssetRecordsFilter(dg.AssetKey(each.name), asset_partitions=[shard])
        seen = [record.asset_observation for record in instance.fetch_observations(own, 1).records]
        if not seen or not seen[0] or seen[0].tags != tags:
            new.append(dg.AssetObservation(each.name, partition=shard, tags=tags))
            # The graph calls a partition missing until it is materialised. A step counts as seen
            # what was observed before the last materialisation, so that comes second.
            new.append(dg.AssetMaterialization(each.name, "Found in the home.", partition=shard, tags=tags))
    return new


def observe_for_run(
    instance: dg.DagsterInstance, home: Home, run: dg.DagsterRun, pipelines: Iterable[Pipeline]
) -> None:
    """Record the present version of each observed asset that the run reads.

    Dagster notes the version of a step's input before the step begins, so it has to be current by then.
    """
    selected, shard = {key.path[-1] for key in run.asset_selection or ()}, partition_of(run)
    for pipeline in (each for each in pipelines if shard in each.shards(home)):
        own = (each for each in OBSERVED if each.pipeline == pipeline.name)
        read = [each for each in own if not selected or not selected.isdisjoint(each.readers)]
        for observation in new_observations(instance, home, read, shard or ""):
            instance.report_runless_asset_event(observation)
