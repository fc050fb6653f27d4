"""The whole product on real rp2 firmware in rp2040py: install, flash, press, listen and time. Too slow for CI."""

import argparse
import hashlib
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from emulated_pico import EmulatedPico
from rp2_build import rp2_image

import phrasebox
from phrasebox.corpus.audio import read_audio
from phrasebox.hardware import load_board
from phrasebox.simulator.sound import as_spoken

HOTEL = Path(phrasebox.__file__).with_name("hotel")
PHRASEBOX = [sys.executable, "-c", "from phrasebox.cli import main; main()"]
PATIENCE = 400
MOST_ERROR = 0.2  # of each of `bench`'s figures, against the emulator's clock


def parsed_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uf2", type=Path, help="MicroPython for a Pico; by default it is built from Debian's source")
    parser.add_argument("--book", type=Path, help="a dictionary; by default the hotel phrasebook is learnt for pico")
    parser.add_argument("--speech", type=Path, default=HOTEL / "spoken/new-where-is-the-museum.opus")
    return parser.parse_args()


def check(image, book, speech):
    with phrasebox.Phrasebook(book) as phrasebook:
        expected = phrasebook.translate(speech)
    assert expected.translated, f"the host itself answers {expected.status}"
    pico = EmulatedPico(image, load_board("pico").pins)

    def say(text):
        print(f"[{pico.seconds:6.2f} s] {text.strip()}", flush=True)

    def command(*arguments):
        output = pico.run_command([*PHRASEBOX, *arguments], PATIENCE)
        say(output)
        return output

    def await_line(*lines):
        pico.run(20, lambda: pico.console.endswith(lines))
        assert pico.console.endswith(lines), pico.console[-500:]

    pico.hold_button(False)
    pico.run(0.5)
    command("install")
    command("flash", book)
    await_line(b"ready\r\n")
    pico.run(0.8)  # the ready sound and its echo
    pico.played()

    samples = read_audio(speech, 15)
    pico.console.clear()
    pico.hold_button(True)
    pico.microphone.room.add(pico.microphone.next_sample, as_spoken(samples))
    began, first = pico.seconds, pico.microphone.clocked
    pico.run(len(samples) / 16000)
    say(f"{pico.microphone.clocked - first} samples were clocked in, in {pico.seconds - began:.3f} s.")
    pico.hold_button(False)
    released = pico.seconds
    await_line(b"\r\n")
    say(f"{pico.console.decode().strip()}, {1000 * (pico.seconds - released):.0f} ms after the release.")
    pico.run(len(expected.samples) / 16000 + 0.2)
    played = pico.played()
    status = json.loads(command("status", "--json"))

    assert status["sha256"] == hashlib.sha256(book.read_bytes()).hexdigest()
    assert (status["last_press"], status["error"]) == ("translated", None)
    assert np.array_equal(played, np.trim_zeros(expected.samples)), "the samples differ from the host's"
    say(f"{len(played)} samples were clocked out, in {len(expected.pieces)} pieces, and equal the host's.")

    estimated = json.loads(command("bench", book, speech, "--json"))
    errors = {name: estimated[name] / value - 1 for name, value in estimated["measured"].items() if name != "status"}
    say("Estimates against the clock: " + ", ".join(f"{name} {error:+.0%}" for name, error in errors.items()))
    assert max(map(abs, errors.values())) <= MOST_ERROR


def main():
    arguments = parsed_arguments()
    image = arguments.uf2 or rp2_image()
    with tempfile.TemporaryDirectory() as folder:
        book = arguments.book or Path(folder, "hotel.pbd")
        if not arguments.book:
            phrasebox.learn(HOTEL / "pairs.csv", book, board="pico")
        check(image, book, arguments.speech)


if __name__ == "__main__":
    main()
