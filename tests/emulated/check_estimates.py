"""Holds `phrasebox bench` to the clock of real rp2 firmware in rp2040py, within 20%. Too slow for CI."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from emulated_pico import EmulatedPico
from rp2_build import rp2_image
from run import HOTEL, PATIENCE, PHRASEBOX

import phrasebox
from phrasebox.hardware import load_board

MOST_ERROR = 0.2


def small_book(folder):
    """Few pairs, since every byte is slow to flash."""
    header, *rows = (HOTEL / "pairs.csv").read_text().splitlines()
    chosen = [row for row in rows if row.split(",")[2].startswith(("where is", "how much", "good"))]
    (folder / "pairs.csv").write_text("\n".join([header, *chosen]))
    for language in ("ja", "en"):
        (folder / language).symlink_to(HOTEL / language)
    phrasebox.learn(folder / "pairs.csv", folder / "book.pbd", board="pico", max_size=160 * 1024)
    return folder / "book.pbd"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uf2", type=Path, help="MicroPython for a Pico; by default it is built from Debian's source")
    pico = EmulatedPico(parser.parse_args().uf2 or rp2_image(), load_board("pico").pins)
    pico.hold_button(False)
    pico.run(0.5)
    with tempfile.TemporaryDirectory() as folder:
        book = small_book(Path(folder))
        for command in (
            ["install"],
            ["flash", book],
            ["bench", book, HOTEL / "spoken/again-good-morning.opus", "--json"],
        ):
            print(output := pico.run_command([*PHRASEBOX, *command], PATIENCE), end="", flush=True)
    estimated = json.loads(output)
    errors = {
        name: estimated[name] / measured - 1 for name, measured in estimated["measured"].items() if name != "status"
    }
    print("Estimate against the clock:", ", ".join(f"{name} {error:+.0%}" for name, error in errors.items()))
    sys.exit(abs(errors["mcycles_per_s"]) > MOST_ERROR)


if __name__ == "__main__":
    main()
