"""Fuzzes the parsers with atheris, which is in no extra, as it has no wheel for every platform.

    pip install atheris
    python -m tests.fuzz.run FOLDER [TARGET]... [--seconds 240]

`--seconds` is CPU time. The first input to raise at each place is saved in FOLDER, as is the corpus, from which a later
run goes on. Keep each finding in tests/typecase/formats/test_fuzz_findings.py.
"""

import argparse
import os
import re
import sys
import time
import traceback
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import atheris

from typecase.network import disable_telemetry

# What changing a few bytes would seldom spell.
_TOKENS = (
    *("\\ud800", "\\u0000", "&#0;", "&#x1F;", "&x;", "<![CDATA[", "<?a b?>", "<!--", "<!DOCTYPE a [<!ENTITY x 'y'>]>"),
    *("null", "NaN", "1e999", "-1", "[]", "{}", '""', "~x", "²", "٣", "İ", "\u2028", "\x85", "\ufeff", "9" * 4400),
    *("<a>" * 300, "[" * 1100, "x" * 300),
)
_VALUE = re.compile(rb'"[^"]*"|[^"<>,= \n]+')


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--seconds", type=float, default=240)
    given = parser.parse_intermixed_args()
    disable_telemetry()
    with atheris.instrument_imports(include=["typecase", "ib_assets", "newspaper_assets", "orchestration"]):
        from tests.fuzz.targets import TARGETS
    from typecase.errors import TypecaseError

    names, corpus = list(TARGETS), given.folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    sound = {}
    for number, (name, (_, sample)) in enumerate(TARGETS.items()):
        sound[name] = bytes([number]) + (sample if isinstance(sample, bytes) else sample.encode())
        (corpus / name).write_bytes(sound[name])
    wanted, tokens = given.targets or names, [token.encode() for token in _TOKENS]
    scratch, end, found = TemporaryDirectory(), time.process_time() + given.seconds, set()
    tried, spent = Counter(), Counter()

    def mutate(data, most, seed):
        """The first byte names the target. Some inputs start afresh, or the targets with most code would get all."""
        chance = Random(seed)
        data = sound[chance.choice(wanted)] if chance.random() < 0.3 else data
        if chance.random() < 0.5 or not (values := list(_VALUE.finditer(data, 1))):
            return data[:1] + atheris.Mutate(data[1:], most - 1)
        start, end = chance.choice(values).span()
        start, end = chance.choice([(start, end), (start + 1, end - 1), (start + 1, start + 1)])
        return (data[:start] + chance.choice(tokens) + data[end:])[:most]

    def attempt(data):
        if (started := time.process_time()) > end:
            print(f"{tried.total():,} inputs, {len(found)} findings: {dict(tried)}", flush=True)
            scratch.cleanup()
            os._exit(bool(found))  # libFuzzer counts only wall time, and never returns.
        if not data or (name := names[data[0] % len(names)]) not in wanted:
            return
        if spent[name] > 1.5 * given.seconds / len(wanted):  # Slow parsers would take all the time.
            return
        tried[name] += 1
        try:
            TARGETS[name][0](data[1:], Path(scratch.name))
        except TypecaseError:
            pass
        except Exception as error:
            own = [frame for frame in traceback.extract_tb(error.__traceback__) if "/lib/" not in frame.filename]
            place = next(frame for frame in reversed(own) if frame.filename.endswith(".py"))
            if (key := f"{name}-{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}") not in found:
                found.add(key)
                (given.folder / key).write_bytes(data[1:])
                print(f"{key}: {error!a:.200}", flush=True)
        spent[name] += time.process_time() - started

    options = ["-max_len=8192", "-len_control=0", "-timeout=60", "-verbosity=0", f"-artifact_prefix={given.folder}/"]
    atheris.Setup([sys.argv[0], str(corpus), *options], attempt, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
