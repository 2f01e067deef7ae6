"""Every setting, with its default and description, and `typecase.toml`, which overrides them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Chunker = Literal["texttiling", "texttiling_plain", "c99", "printed"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Books(Section):
    shard_size: int = Field(
        default=200, ge=1, description="Volumes in a shard. Volumes already added stay where they are."
    )
    model_volumes: int = Field(default=30, ge=1, description="Volumes sampled for each language's model.")
    chunker: Chunker = Field(
        default="texttiling",
        description="How sentences become paragraphs: `texttiling` and `c99` cut at printed breaks, "
        "`texttiling_plain` ignores print, and `printed` keeps the printed blocks.",
    )
    long_block: int = Field(
        default=3000, ge=200, description="Characters above which a printed block may be cut into several paragraphs."
    )


class Models(Section):
    profile: Literal["cpu", "gpu"] = Field(
        default="cpu", description="Picks the model of every job that is not set alone."
    )
    sentences: str = Field(
        default="",
        description="Splitter for languages that Nupunkt cannot split: `rules`, or a SaT model's Hub name or folder. "
        "Empty follows the profile.",
    )
    tiling_vectors: str = Field(
        default="",
        description="Vectors for paragraphs and sections: `lexical`, or a Model2Vec model's Hub name or folder. "
        "Empty follows the profile.",
    )


class Limits(Section):
    file_mb: int = Field(
        default=1024, ge=1, description="Largest file, or row of a dataset, that is read as one volume."
    )
    expanded_mb: int = Field(default=2048, ge=1, description="Most that one volume's archive may expand to.")
    archive_depth: int = Field(default=3, ge=1, description="Deepest nesting of archives within archives.")
    archive_members: int = Field(default=100_000, ge=1, description="Most files in one archive.")


class Settings(Section):
    books: Books = Books()
    models: Models = Models()
    limits: Limits = Limits()
