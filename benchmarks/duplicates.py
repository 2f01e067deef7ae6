"""Measures how the search for duplicates grows with copies, and with a collection that outgrows its memory cap.

Run `python -m benchmarks.duplicates`.
"""

import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.typecase.duplicates.collection import duplicates, prose
from typecase.duplicates.database import batches_of, capped_database
from typecase.duplicates.pairs import join_pairs
from typecase.home.database import quoted
from typecase.home.settings import Duplicates

SETTINGS = Duplicates(memory_mb=256)
IN_EACH_BUCKET = 200
# Volumes of 51,200 fingerprints. Every tenth is a copy of the one before.
COLLECTION = f"""
    create table items as select 'v' || range as item, range::integer as place from range({{volumes}});
    copy (
        select 'v' || volume as item, bucket::integer as bucket, (turn * 256 + bucket)::integer as position,
               (hash((volume - (volume % 10 = 1)::integer) * 65536 + turn * 256 + bucket) >> 33)::integer as hash,
               false as figure
        from (select range // ({{volumes}} * {IN_EACH_BUCKET}) as bucket, range % {IN_EACH_BUCKET} as turn,
                     range // {IN_EACH_BUCKET} % {{volumes}} as volume
              from range(256 * {{volumes}} * {IN_EACH_BUCKET}))
    ) to {{file}};
    create view prints as from {{file}}"""


def repeated(copies):
    passage, started = prose("passage", 50), time.process_time()
    assert len(duplicates({"book": [passage] * copies})) == copies - 1
    return time.process_time() - started


def joined(volumes):
    with TemporaryDirectory() as folder, capped_database(SETTINGS.memory_mb) as database:
        database.execute(COLLECTION.format(volumes=volumes, file=quoted(str(Path(folder, "prints.parquet")))))
        started = time.process_time()
        join_pairs(database, SETTINGS)
        pairs = sum(len(rows) for rows in batches_of(database, "from pairs order by all"))
    assert pairs >= volumes // 10 * 256 * IN_EACH_BUCKET
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    (small, small_memory), (large, large_memory) = joined(200), joined(1000)
    print(f"1,000 volumes against 200, capped at {SETTINGS.memory_mb} MB: {large / small:.1f} times the CPU, ", end="")
    print(f"{large_memory / small_memory:.2f} times the memory ({large:.0f} s, {large_memory // 1024} MB)")
    repeated(10)
    few, many = repeated(5000), repeated(50_000)
    print(f"50,000 copies of a passage against 5,000: {many / few:.1f} times the CPU ({many:.0f} s)")
