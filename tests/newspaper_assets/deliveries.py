"""Makes the files of a delivery, and says what the registry holds once they are added."""

import io
import tarfile
import zipfile
from itertools import count

import numpy as np
from PIL import Image

from newspaper_assets.intake.records import load_issues
from newspaper_assets.intake.registry import add_issues
from newspaper_assets.intake.rows import scans as scan_row
from typecase.errors import BadInput
from typecase.home.settings import Settings
from typecase.home.shards import shard_keys

_SEEDS = count()


def noise(width=40, height=60):
    """No two are alike."""
    return Image.fromarray(np.random.default_rng(next(_SEEDS)).integers(0, 256, (height, width), np.uint8))


def saved(image, form, **options):
    image.save(stream := io.BytesIO(), form, **options)
    return stream.getvalue()


def page(form="PNG", width=40):
    return saved(noise(width), form)


def pages(form, *widths):
    first, *rest = map(noise, widths)
    return saved(first, form, save_all=True, append_images=rest)


def alto(unit="pixel", size='WIDTH="254" HEIGHT="508"'):
    box = 'HPOS="10" VPOS="10" WIDTH="200" HEIGHT="20"'
    return f"""<alto><Description><MeasurementUnit>{unit}</MeasurementUnit></Description><Layout><Page {size}>
        <TextBlock {box}><TextLine {box}><String {box} CONTENT="Ferry"/></TextLine></TextBlock>
        </Page></Layout></alto>"""


def mets(*leaves, date="1871-05-06", kind="issue"):
    """In NDNP's manner. Each leaf is the names of a page's files."""
    files = "".join(
        f'<file ID="{name}"><FLocat xlink:href="./{name}"/></file>' for name in sorted(set().union(*leaves))
    )
    pointers = ("".join(f'<fptr FILEID="{name}"/>' for name in leaf) for leaf in leaves)
    divisions = "".join(f'<div TYPE="np:page" ORDERLABEL="{5 + i}">{each}</div>' for i, each in enumerate(pointers))
    return f"""<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink" TYPE="urn:{kind}"
        LABEL="The Courier (Wend, Ohio), {date}">
      <dmdSec ID="story"><mods><titleInfo><title>A HEADLINE</title></titleInfo></mods></dmdSec>
      <dmdSec ID="issue"><mods><relatedItem type="host"><identifier type="lccn">sn00000001</identifier>
        <part><detail type="edition"><number>1</number></detail></part></relatedItem>
        <originInfo><dateIssued qualifier="questionable">1817-05-06</dateIssued>
        <dateIssued>{date}</dateIssued></originInfo>
        <language><languageTerm>ger</languageTerm></language></mods></dmdSec>
      <fileSec><fileGrp>{files}</fileGrp></fileSec>
      <structMap><div TYPE="np:issue" DMDID="issue">{divisions}</div></structMap></mets>"""


def _bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(_bytes(content))
            archive.addfile(member, io.BytesIO(_bytes(content)))
    return packed.getvalue()


class Desk:
    """A folder of deliveries, and a registry."""

    def __init__(self, path):
        self.root, self.registry, self.settings = path / "in", path / "registry", Settings()
        self.root.mkdir()

    def put(self, files, under=""):
        for name, content in files.items():
            (path := self.root / under / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_bytes(content))

    def add(self, *names, shard_size=250, **options):
        paths = [self.root / name for name in names or [""]]
        return add_issues(self.registry, paths, shard_size=shard_size, limits=self.settings.limits, **options)

    def describe(self, text):
        (path := self.root.with_name("catalogue.csv")).write_bytes(_bytes(text))
        return add_issues(self.registry, [], shard_size=250, limits=self.settings.limits, catalogue=path)

    def issues(self):
        return [issue for key in shard_keys(self.registry) for issue in load_issues(self.registry, key)]

    def read(self, column="width"):
        """For each issue, its fault, or each page's value or the reason that it is rejected."""
        return [issue.fault or [self._value(issue, scan, column) for scan in issue.scans] for issue in self.issues()]

    def _value(self, issue, scan, column):
        try:
            return scan_row(self.settings, scan, issue.facts)[column][0]
        except BadInput as error:
            return str(error)
