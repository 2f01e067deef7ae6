"""Every setting, with its default and description."""

from pathlib import Path
from typing import Literal, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationInfo, field_validator, model_validator

Chunker = Literal["texttiling", "texttiling_plain", "c99", "printed"]


class Section(BaseModel):
    """A group of settings, which cannot be changed and refuses unknown names."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Books(Section):
    shard_size: int = Field(
        default=200, ge=1, description="Volumes in a shard. Volumes already added stay where they are."
    )
    model_volumes: int = Field(default=30, ge=1, description="Volumes sampled for each language's model.")
    mend_misreadings: bool = Field(
        default=True, description="Whether misread words are mended. Each change is kept in `book_blocks.edits`."
    )
    chunker: Chunker = Field(
        default="texttiling",
        description="How sentences become paragraphs: `texttiling` and `c99` cut at printed breaks, "
        "`texttiling_plain` ignores print, and `printed` keeps the printed blocks.",
    )
    long_block: int = Field(
        default=3000, ge=200, description="Characters above which a printed block may be cut into several paragraphs."
    )


class Duplicates(Section):
    method: Literal["fingerprints", "simhash"] = Field(
        default="fingerprints",
        description="`simhash` is the method of the Institutional Books pipeline, which finds only near-exact copies.",
    )
    shortest_passage: int = Field(
        default=150, ge=40, description="Fewest letters in a shared passage. A shorter one is taken for a stock phrase."
    )
    least_match: float = Field(
        default=0.2,
        ge=0,
        le=1,
        description="Share of a paragraph's fingerprints that must match. Each misread letter in 100 costs about 15%.",
    )
    copies_compared: int = Field(
        default=4, ge=1, description="Each copy of a passage is compared with this many of the best-read ones."
    )
    buckets: int = Field(
        default=1, ge=1, le=256, description="Number of runs that the join is split into. More runs spill less to disk."
    )
    memory_mb: int = Field(default=1024, ge=256, description="Most memory that DuckDB takes for a join.")


class Reprints(Section):
    run_letters: int = Field(
        default=10, ge=8, le=32, description="Letters in a fingerprint. Fewer survive worse OCR, and make more pairs."
    )
    shortest_passage: int = Field(
        default=100,
        ge=40,
        description="Fewest letters in a reprinted passage. A shorter one is taken for a stock phrase.",
    )


class Newspapers(Section):
    shard_size: int = Field(default=250, ge=1, description="Scans in a shard. An issue is never split.")
    delivered_ocr: bool = Field(
        default=False,
        description="Where a page comes with ALTO or PAGE-XML, reuse its blocks and text, and run no OCR.",
    )
    reading_order: Literal["columns", "hdbscan", "delivered"] = Field(
        default="columns",
        description="`hdbscan` is the method of the Institutional Newspapers pipeline. `delivered` keeps the order of "
        "reused ALTO or PAGE-XML, and orders other pages by `columns`.",
    )
    direction: Literal["auto", "left_to_right", "right_to_left"] = Field(
        default="auto", description="The order of a page's columns. `auto` goes by the script of each page."
    )
    mend_misreadings: bool = Field(
        default=True, description="Whether misread words are mended. Each change is kept in `newspaper_text.edits`."
    )


class Ocr(Section):
    tessdata: str = Field(
        default="",
        description="Folder of Tesseract's language data, such as a copy of `tessdata_best`. "
        "Empty means `TESSDATA_PREFIX`, else the system's.",
    )
    mend_fraktur: bool = Field(
        default=True, description="Mend Tesseract's usual misreadings of German Fraktur in `newspaper_text`."
    )
    unsure_below: float = Field(
        default=0.9, ge=0, le=1, description="RapidOCR rereads words in which Tesseract's confidence is lower."
    )
    reread_lines: int = Field(
        default=250,
        ge=0,
        description="Most column lines that RapidOCR rereads in one scan. The least confident words go first.",
    )


class Vision(Section):
    url: str = Field(
        default="http://127.0.0.1:8000/v1",
        description="The OpenAI-compatible server of the vision model. Its key is read from `TYPECASE_VISION_KEY`.",
    )
    served_as: str = Field(default="", description="The server's name for the model. Empty means `models.second_ocr`.")
    concurrency: int = Field(default=4, ge=1, description="Requests in flight, for each worker.")
    timeout_seconds: float = Field(default=120, gt=0, description="Longest wait for one crop's reply.")
    attempts: int = Field(default=4, ge=1, description="Most attempts to read each crop.")
    max_tokens: int = Field(default=4096, ge=1, description="Longest reply, in tokens.")


class Enrichment(Section):
    text_types: bool = Field(default=True, description="Whether crops are classified by their text.")
    image_types: bool = Field(default=True, description="Whether crops are classified by their image.")
    languages: bool = Field(default=True, description="Whether each crop's language is detected.")
    text_stats: bool = Field(default=True, description="Whether tokens, words and sentences are counted.")
    entities: bool = Field(default=True, description="Whether people, places and organisations are found.")
    subjects: bool = Field(default=True, description="Whether subjects are ranked.")
    thesauri: bool = Field(default=True, description="Whether a thesaurus is matched.")
    text_embeddings: bool = Field(default=True, description="Whether each crop's text is embedded.")
    image_embeddings: bool = Field(default=True, description="Whether each crop's image is embedded.")
    places: bool = Field(default=True, description="Whether an issue's place is turned into ISO codes.")
    reprints: bool = Field(default=True, description="Whether reprinted articles are found.")
    subjects_file: str = Field(
        default="", description="Your own subjects, as CSV or one to a line. Empty means the published twelve."
    )
    thesaurus_file: str = Field(
        default="", description="A thesaurus, as JSON Lines or CSV. Empty means the small example that is shipped."
    )
    thesaurus_scope: Literal["all", "published"] = Field(
        default="all", description="`published` matches only issues in English from the United States."
    )
    places_file: str = Field(default="", description="A CSV of corrections to places.")


def _model(description: str) -> str:
    return Field(default="", description=f"{description} Empty follows the profile.")


class Models(Section):
    profile: Literal["cpu", "gpu"] = Field(
        default="cpu", description="The set of default models, for every job whose model is not set."
    )
    endmatter: str = _model("Classifier of front and back matter: `shipped`, or a folder from `typecase train`.")
    sentences: str = _model(
        "Splitter for languages that Nupunkt cannot split: `rules`, or a SaT model's Hub name or folder."
    )
    tiling_vectors: str = _model(
        "Vectors for paragraphs and sections: `lexical`, or a Model2Vec model's Hub name or folder."
    )
    bpb: str = _model("Model for bits per byte: `ngram`, or a causal language model's Hub name or folder.")
    crops: str = _model("Segmenter for newspaper pages: `rules`, or YOLO weights as a Hub name, a folder or a file.")
    second_ocr: str = _model(
        "Second reader of newspaper crops: `rapidocr`, `none`, or the name of a vision model at `vision.url`."
    )
    text_types: str = _model(
        "Classifier of a crop's text: `shipped`, a folder from `typecase train`, or a Model2Vec classifier."
    )
    image_types: str = _model(
        "Classifier of a crop's image: `shipped`, a folder from `typecase train`, or a YOLO classifier."
    )
    entities: str = _model(
        "Token classifier for English, as a Hub name or folder. `deu=NAME, fra=NAME` adds other languages. "
        "`int8:NAME` runs a BERT model in 8-bit integers."
    )
    subjects: str = _model("`similarity` of text embeddings to the labels' descriptions, or an NLI model.")
    text_embeddings: str = _model(
        "A Sentence Transformers or Model2Vec model, as a Hub name or folder. `int8:NAME` is for BERT."
    )
    image_embeddings: str = _model("A vision transformer, as a Hub name or folder. `int8:NAME` is for DINOv2.")
    _home: Path | None = PrivateAttr(default=None)
    _is_by_name: bool = PrivateAttr(default=False)

    @property
    def home(self) -> Path | None:
        """Return the home that these settings were read from, which pins the revisions of Hub models."""
        return self._home

    @property
    def is_by_name(self) -> bool:
        """Tell whether Hub models are only to be named, and not looked up."""
        return self._is_by_name

    def by_name_only(self) -> "Models":
        """Return a copy whose Hub models are only named, and never looked up or downloaded."""
        named = self.model_copy()
        named._is_by_name = True
        return named

    def belong_to(self, home: Path) -> None:
        """Record the home that these settings were read from."""
        self._home = home


class Limits(Section):
    file_mb: int = Field(
        default=1024, ge=1, description="Largest file, or row of a dataset, that is read as one volume."
    )
    expanded_mb: int = Field(default=2048, ge=1, description="Most that one volume's archive may expand to.")
    archive_depth: int = Field(default=3, ge=1, description="Deepest nesting of archives within archives.")
    archive_members: int = Field(default=100_000, ge=1, description="Most files in one archive.")
    megapixels: int = Field(default=200, ge=1, description="Largest page image that is read.")


class Service(Section):
    book_inbox: str = Field(default="", description="A folder that the UI watches for books. Empty means none.")
    newspaper_inbox: str = Field(
        default="", description="A folder that the UI watches for newspapers. Empty means none."
    )
    settle_seconds: int = Field(
        default=120, ge=0, description="How long a delivery must stay unchanged before it counts as copied."
    )
    schedule: str = Field(
        default="",
        description="When the UI brings everything up to date, as a cron line such as `0 2 * * *`. Empty means hourly "
        "where there is an inbox, and else never.",
    )
    timezone: str = Field(default="UTC", description="The schedule's time zone, such as `Europe/Zurich`.")


class Checks(Section):
    most_rejected: float = Field(default=0.05, ge=0, le=1, description="Share of a shard's items that may be rejected.")
    least_coverage: float = Field(
        default=0.3, ge=0, le=1, description="Least share of a scan that its crops should cover, averaged over a shard."
    )
    least_confidence: float = Field(
        default=0.7, ge=0, le=1, description="Least mean confidence that Tesseract should have in a shard."
    )


class Cluster(Section):
    postgres: str = Field(
        default="",
        description="The database of a [cluster](cluster.md)'s run history, as `postgresql://USER@HOST:PORT/NAME`. "
        "Its password is read from `PGPASSWORD`. Empty means one machine.",
    )
    redis: str = Field(
        default="",
        description="The queues of a cluster, as `redis://HOST:PORT/NUMBER`. "
        "Its password is read from `TYPECASE_REDIS_PASSWORD`.",
    )
    runs: int = Field(default=8, ge=1, description="Runs at once on a cluster. Allow one or two for each worker.")
    lost_after_seconds: int = Field(
        default=120, ge=5, description="How long a worker may be silent before its step is given to another."
    )

    @property
    def enabled(self) -> bool:
        return bool(self.postgres)

    @field_validator("postgres", "redis")
    @classmethod
    def _is_an_address(cls, address: str, field: ValidationInfo) -> str:
        schemes, example, variable = {
            "postgres": (("postgresql", "postgres"), "postgresql://typecase@db:5432/typecase", "PGPASSWORD"),
            "redis": (("redis", "rediss"), "redis://queue:6379/0", "TYPECASE_REDIS_PASSWORD"),
        }[str(field.field_name)]
        parts = urlsplit(address)
        if address and (parts.scheme not in schemes or not parts.hostname or parts.port == 0):
            raise ValueError(f"write it as {example}")
        if parts.password or "password" in parse_qs(parts.query):
            raise ValueError(f"a home holds no passwords. Leave it out, and set {variable}")
        return address

    @model_validator(mode="after")
    def _has_both_servers(self) -> Self:
        if bool(self.postgres) != bool(self.redis):
            raise ValueError("set both cluster.postgres and cluster.redis, or neither")
        return self


class Settings(Section):
    """Every setting, by section."""

    books: Books = Books()
    duplicates: Duplicates = Duplicates()
    newspapers: Newspapers = Newspapers()
    ocr: Ocr = Ocr()
    vision: Vision = Vision()
    enrichment: Enrichment = Enrichment()
    reprints: Reprints = Reprints()
    models: Models = Models()
    limits: Limits = Limits()
    service: Service = Service()
    checks: Checks = Checks()
    cluster: Cluster = Cluster()


LIMIT_NAMES = tuple(f"limits.{name}" for name in Limits.model_fields)
