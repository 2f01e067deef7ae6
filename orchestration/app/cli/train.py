"""The `typecase train` commands."""

from pathlib import Path

import click

from orchestration.app.cli.options import home_option


@click.group()
def train() -> None:
    """Train a model on your own labels."""


@train.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, exists=True))
@click.option("--out", type=click.Path(path_type=Path), help="The weights' file or folder. [default: in the home]")
@click.option("--epochs", type=click.IntRange(1), default=100, show_default=True)
@click.option("--image-size", type=int, default=960, show_default=True, help="A page's longer side, in pixels.")
@click.option("--base", metavar="MODEL", help="Weights to start from, or an architecture. [default: yolo26n]")
@home_option
def segmenter(
    paths: tuple[Path, ...], out: Path | None, epochs: int, image_size: int, base: str | None, home: str | None
) -> None:
    """Train a YOLO segmenter on scans with PAGE-XML, ALTO or COCO boxes."""
    from orchestration.app.training.segmenter import train_segmenter

    train_segmenter(home, paths, out, epochs, image_size, base)


@train.command()
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="For the weights. [default: in the home]")
@home_option
def endmatter(out: Path | None, home: str | None) -> None:
    """Teach the classifier of front and back matter the pages that you corrected in the viewer."""
    from orchestration.app.training.endmatter import train_endmatter

    train_endmatter(home, out)


@train.command("crop-types")
@click.argument("labels", required=False, type=click.Path(path_type=Path, exists=True, dir_okay=False))
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="For the weights. [default: in the home]")
@click.option("--sheets", type=click.Path(path_type=Path), metavar="DIR", help="Write sheets and a CSV to correct.")
@click.option("--scans", type=click.IntRange(1), default=20, show_default=True, help="How many scans get sheets.")
@home_option
def crop_types(labels: Path | None, out: Path | None, sheets: Path | None, scans: int, home: str | None) -> None:
    """Teach the crop classifiers your corrections, and a CSV of scan_id, crop and type that --sheets begins."""
    from orchestration.app.training.crop_types import draw_sheets, train_crop_types

    if sheets and not labels and not out:
        draw_sheets(home, sheets, scans)
    elif not sheets:
        train_crop_types(home, labels, out)
    else:
        raise click.UsageError("Give either --sheets DIR, to get crops to label, or LABELS.csv, to train on them.")
