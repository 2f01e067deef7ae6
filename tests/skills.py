"""Runs the queries of a dataset's SKILL.md, as an agent would."""

import re
from contextlib import chdir

import duckdb
import pyarrow.parquet as pq
import yaml
from markdown_it import MarkdownIt


def skill_answers(folder):
    """Each example's rows, by its heading. The header and the table of columns are checked on the way."""
    _, header, body = (folder / "SKILL.md").read_text(encoding="utf-8").split("---\n", 2)
    stated = yaml.safe_load(header)
    assert stated.keys() == {"name", "description"}
    assert re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", stated["name"])
    assert len(stated["name"]) <= 64 < len(stated["description"]) <= 1024
    columns = pq.read_schema(min(folder.rglob("*.parquet"))).names
    assert re.findall(r"^\| `(\w+)` \| `", body, re.MULTILINE) == columns
    answers, heading = {}, None
    with chdir(folder), duckdb.connect(config={"autoinstall_known_extensions": "false"}) as database:
        for token in MarkdownIt().parse(body):
            if token.type == "inline":
                heading = token.content
            elif token.info == "sql" and (rows := database.sql(token.content)) is not None and heading.endswith("?"):
                answers[heading] = rows.fetchall()
    return answers
