"""`bench --port`, against the simulator. Its clock does not count computing, so the times themselves mean nothing."""

import json

import pytest
from click.testing import CliRunner

from phrasebox.cli import main
from phrasebox.contents import DictionaryFile
from phrasebox.hardware import translator_bytes
from phrasebox.simulator import Simulator
from phrasebox.simulator.serial_port import SerialPort


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def speech(hotel):
    return hotel / "spoken" / "again-good-morning.opus"


def test_the_board_translates_and_runs_on_afterwards(tmp_path, small_book, hotel_book, speech):
    with Simulator(tmp_path, engine="firmware") as simulator:
        simulator.flash(small_book)
        with SerialPort(simulator) as port:
            figures = json.loads(run("bench", small_book, speech, "--port", port.name, "--json").stdout)
            assert (figures["board"], figures["measured"]["status"]) == ("pico2", "translated")
            assert figures["measured"]["heap_bytes"] > translator_bytes(DictionaryFile(small_book).open())
            assert "has not loaded" in run("bench", hotel_book, speech, "--port", port.name).stderr
            assert run("status", "--port", port.name).exit_code == 0


def test_a_board_with_no_firmware_is_explained(tmp_path, small_book, speech):
    with Simulator(tmp_path, installed=False) as simulator, SerialPort(simulator) as port:
        assert "Run `phrasebox install`" in run("bench", small_book, speech, "--port", port.name).stderr
