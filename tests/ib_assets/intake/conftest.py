import io
import json
import zipfile

import pytest

from ib_assets.intake.entry import load_shard
from ib_assets.intake.reading import read_volume
from ib_assets.intake.registry import add_volumes
from typecase.errors import BadInput
from typecase.home.settings import Limits
from typecase.home.shards import shard_keys


class Library:
    """A folder of sources, and a registry."""

    def __init__(self, path):
        self.root, self.registry, self.limits = path / "sources", path / "registry", Limits()
        self.root.mkdir()

    def put(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def add(self, *names, shard_size=200, **options):
        paths = [self.root / name for name in names or [""]]
        return add_volumes(self.registry, paths, shard_size=shard_size, limits=self.limits, **options)

    def entries(self):
        return [entry for key in shard_keys(self.registry) for entry in load_shard(self.registry, key)]

    def volumes(self):
        return [read_volume(entry, self.limits) for entry in self.entries()]

    def texts(self):
        """Each volume's pages, or the reason that it is rejected."""
        return [self._texts(entry) for entry in self.entries()]

    def _texts(self, entry):
        try:
            return [page.text for page in read_volume(entry, self.limits).pages]
        except BadInput as error:
            return str(error)

    @staticmethod
    def zipped(files):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return packed.getvalue()

    @staticmethod
    def row(barcode, *pages, **columns):
        return json.dumps({"barcode_src": barcode, "text_by_page_src": pages, **columns}) + "\n"

    @staticmethod
    def alto(*lines):
        body = "".join(
            f'<TextLine HPOS="0" VPOS="{i}" WIDTH="9" HEIGHT="1"><String CONTENT="{line}"/></TextLine>'
            for i, line in enumerate(lines)
        )
        return f"<alto><Layout><Page><TextBlock>{body}</TextBlock></Page></Layout></alto>"


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)
