import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from phrasebox import Phrasebook
from phrasebox.cli import main
from phrasebox.corpus.audio import read_audio, wav_bytes
from phrasebox.outputs import names_in


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, hotel, small_book):
    monkeypatch.chdir(tmp_path)
    shutil.copy(small_book, "book.pbd")
    for name, source in (("known", "again-good-morning"), ("unknown", "new-please-take-me-to-the-bank-on-thursday")):
        Path(f"{name}.wav").write_bytes(wav_bytes(read_audio(hotel / "spoken" / f"{source}.opus", 15)))
    Path("quiet.wav").write_bytes(wav_bytes(np.zeros(16000)))


def translate(line):
    return CliRunner().invoke(main, ["translate", "book.pbd", *line.split()], catch_exceptions=False)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_one_input_to_one_file():
    result = translate("known.wav -o said/out.wav")
    assert result.exit_code == 0
    assert result.stdout.startswith("known.wav: translated to said/out.wav (en/")
    assert np.array_equal(read_audio("said/out.wav", 15), Phrasebook("book.pbd").translate("known.wav").samples)


@pytest.mark.parametrize("engine", ["host", "firmware"])
def test_json_has_a_line_for_each_input_in_order(engine):
    result = translate(f"unknown.wav ./known.wav quiet.wav --out-dir out --json --engine {engine}")
    unknown, known, quiet = lines(result)
    assert result.exit_code == 1
    assert (unknown, quiet) == (
        {"input": "unknown.wav", "status": "unknown"},
        {"input": "quiet.wav", "status": "silence"},
    )
    [piece] = known.pop("pieces")
    assert known == {"input": "./known.wav", "status": "translated", "output": "out/known.wav"}
    assert piece["end"] - piece["start"] == pytest.approx(len(read_audio("out/known.wav", 15)) / 16000)
    assert os.listdir("out") == ["known.wav"]


def test_reverse_needs_a_two_way_dictionary_and_says_so_before_it_clears_an_output(two_way_book, hotel):
    shutil.copy(hotel / "en/090.opus", "english.opus")
    Path("out.wav").write_text("kept")
    result = translate("english.opus --reverse -o out.wav")
    assert (result.exit_code, Path("out.wav").read_text()) == (2, "kept")
    assert "learn --two-way" in result.stderr
    shutil.copy(two_way_book, "book.pbd")
    line, wrong_way = lines(translate("english.opus known.wav --reverse --json"))
    assert [piece["recording"] for piece in line["echo"] + line["pieces"]] == ["en/090.opus", "ja/090.opus"]
    assert wrong_way["status"] == "unknown"


@pytest.mark.parametrize(("answer", "sounds"), [("y\n", 2), ("n\n", 1), ("", 1)])
def test_a_dictionary_that_confirms_plays_the_translation_only_after_a_yes(two_way_book, monkeypatch, answer, sounds):
    played = []
    monkeypatch.setattr("phrasebox.playback.play", played.append)
    CliRunner().invoke(main, ["translate", str(two_way_book), "known.wav", "--play"], answer, catch_exceptions=False)
    translation = Phrasebook(two_way_book).translate("known.wav")
    assert played == [wav_bytes(translation.echo.samples), wav_bytes(translation.samples)][:sounds]


def test_a_bad_input_does_not_stop_the_batch():
    Path("text.wav").write_text("not a sound")
    result = translate("missing.wav text.wav quiet.wav known.wav --out-dir out --json")
    assert result.exit_code == 2
    assert [line["status"] for line in lines(result)] == ["error", "error", "silence", "translated"]
    assert "missing.wav" in result.stderr and "text.wav" in result.stderr


@pytest.mark.parametrize(("speech", "code"), [("unknown.wav", 1), ("missing.wav", 2)])
def test_an_earlier_translation_is_not_left_to_pass_for_this_one(speech, code):
    assert translate("known.wav -o out.wav").exit_code == 0
    assert translate(f"{speech} -o out.wav").exit_code == code
    assert not Path("out.wav").exists()


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("known.wav -o known.wav", "would replace the input"),
        ("known.wav -o new/../known.wav", "would replace the input"),
        ("known.wav -o book.pbd", "would replace the input"),
        ("link.wav -o known.wav", "would replace the input"),
        ("quiet.wav known.wav --out-dir .", "would replace the input"),
        ("known.wav -o .", "is a folder"),
        ("known.wav -o out.mp3", "End its name with .wav"),
        ("known.wav --out-dir quiet.wav", "Cannot write"),
        ("known.wav quiet.wav -o out.wav", "Use --out-dir"),
        ("known.wav -o out.wav --out-dir out", "not both"),
        ("known.wav -o quiet.wav --board uno", "no board"),
    ],
)
def test_a_bad_request_changes_no_file(line, complaint):
    Path("link.wav").symlink_to("known.wav")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = translate(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert complaint in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_inputs_of_one_name_get_outputs_of_their_own():
    inputs = [Path(name) for name in ("a/x.wav", "b/x.flac", "c/X.wav", "x-2.wav", "v1.2.m4a")]
    assert [path.name for path in names_in(Path("out"), inputs)] == [
        "x.wav",
        "x-3.wav",
        "X-4.wav",
        "x-2.wav",
        "v1.2.wav",
    ]


def test_play_tries_each_player_and_explains_if_none_works(tmp_path, monkeypatch):
    copy = shutil.which("cp")
    monkeypatch.setenv("PATH", str(tmp_path))

    def add_player(name, script):
        Path(name).write_text(f"#!/bin/sh\n{script}\n")
        Path(name).chmod(0o755)

    assert "is installed" in translate("known.wav --play").stderr
    add_player("paplay", "echo no server >&2; exit 1")
    result = translate("known.wav --play -o out.wav")
    assert result.exit_code == 2
    assert "paplay failed (no server)" in result.stderr
    add_player("aplay", f'{copy} "$2" played.wav')
    assert translate("known.wav --play").exit_code == 0
    assert Path("played.wav").read_bytes() == Path("out.wav").read_bytes()
