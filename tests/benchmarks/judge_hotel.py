"""Scores the `hotel` suite on the host and in MicroPython. Fails if a figure has slipped, or if the two differ."""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

# In per cent: docs/figures.md, less the few queries that another processor's rounding can move.
LEAST = {"quiet": {"right": 97, "right_new": 95}, "field": {"right": 90}}
MOST = {"quiet": {"wrong": 1, "false": 3.1}, "field": {"wrong": 1, "false": 5}}


def judged(judge, engine):
    phrasebox = shlex.quote(str(Path(sys.executable).with_name("phrasebox")))
    command = [sys.executable, judge, "hotel", "--command", phrasebox, "--engine", engine]
    report = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    print(engine, report.strip(), flush=True)
    return json.loads(report)


def faults(host, firmware):
    for condition in LEAST:
        figures = host[condition]
        for name, least in LEAST[condition].items():
            if figures[name] < least:
                yield f"{condition}: {name} is {figures[name]}, below {least}"
        for name, most in MOST[condition].items():
            if figures[name] > most:
                yield f"{condition}: {name} is {figures[name]}, above {most}"
        if firmware[condition] != figures:
            yield f"{condition}: the firmware engine gives {firmware[condition]}, and the host {figures}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, help="the path of judge.py, which has the suites beside it")
    judge = parser.parse_args().judge
    sys.exit("\n".join(faults(judged(judge, "host"), judged(judge, "firmware"))) or None)


if __name__ == "__main__":
    main()
