"""How the search for duplicates grows with copies, and with a collection that does not fit its memory cap.

Usage: python benchmarks/duplicates.py
"""

import resource
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.duplicates.collection import duplicates, prose
from typecase.duplicates.database import batches_of, capped_database
from typecase.duplicates.pairs import pairs_query

CAP_MB = 256
PRINTS_IN_A_VOLUME = 50_000
# Every tenth volume is a copy of the one before.
COLLECTION = f"""
    create table items as select 'v' || range as item, range::integer as place from range({{volumes}});
    create view prints as
    select 'v' || volume as item, (code % 256)::integer as bucket, (code >> 33)::integer as hash,
           (12 * turn)::integer as position, false as figure
    from (select range // {PRINTS_IN_A_VOLUME} as volume, range % {PRINTS_IN_A_VOLUME} as turn,
                 hash((volume - (volume % 10 = 1)::integer) * {PRINTS_IN_A_VOLUME} + turn) as code
          from range({{volumes}} * {PRINTS_IN_A_VOLUME}))"""


def repeated(copies):
    passage, started = prose("passage", 50), time.process_time()
    assert len(duplicates({"book": [passage] * copies})) == copies - 1
    return time.process_time() - started


def joined(volumes):
    started = time.process_time()
    with capped_database(CAP_MB) as database:
        database.execute(COLLECTION.format(volumes=volumes))
        pairs = sum(len(rows) for rows in batches_of(database, f"{pairs_query(4)} order by all"))
    assert pairs >= volumes // 10 * PRINTS_IN_A_VOLUME
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    (small, small_memory), (large, large_memory) = joined(200), joined(1000)
    print(f"1,000 volumes against 200, under a cap of {CAP_MB} MB: {large / small:.1f} times the CPU, ", end="")
    print(f"{large_memory / small_memory:.2f} times the memory ({large_memory // 1024} MB)")
    repeated(10)
    print(f"50,000 copies of a passage against 5,000: {repeated(50_000) / repeated(5000):.1f} times the CPU")
