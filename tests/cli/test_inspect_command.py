import json
import random
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from phrasebox.cli import main
from phrasebox.contents import DictionaryFile
from phrasebox.packing.container import assemble
from phrasecore import dictionary


def inspect(*arguments):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)], catch_exceptions=False)


def complaint(tmp_path, data):
    (tmp_path / "bad.pbd").write_bytes(data)
    result = inspect(tmp_path / "bad.pbd")
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


@pytest.fixture
def sections(small_book):
    book = DictionaryFile(small_book).open()
    return {name: bytes(book.load(name)) for name in book.sections}


def test_it_shows_what_the_dictionary_holds(small_book):
    facts = json.loads(inspect(small_book, "--json").stdout)
    assert facts["flash_bytes"] == small_book.stat().st_size
    assert facts["rules"]["sentences"] == facts["pieces"] > 1
    assert facts["speech_hertz"] == 16000
    assert facts["sections"]["SPE"] == pytest.approx(8000 * facts["speech_seconds"], rel=0.01)
    assert f"Sentences  {facts['pieces']}" in inspect(small_book).stdout


def test_each_board_gets_a_verdict(tmp_path, sections, small_book):
    assert re.search(r"^pico2 .* fits$", inspect(small_book).stdout, re.MULTILINE)
    sections[dictionary.SPEECH] += bytes(2 << 20)
    (tmp_path / "large.pbd").write_bytes(assemble(sections))
    rows = {line.split()[0]: line for line in inspect(tmp_path / "large.pbd").stdout.splitlines() if line}
    assert rows["pico"].endswith("does not fit")
    assert rows["pico2"].endswith("fits, with no room for an atomic update")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "not a Phrasebox dictionary"),
        (lambda data: b"RIFF" + data[4:], "not a Phrasebox dictionary"),
        (lambda data: data[:10], "cut off"),
        (lambda data: data[:-1], "cut off"),
        (lambda data: data + b"\0", "damaged"),
        (lambda data: data[:9000] + bytes([data[9000] ^ 1]) + data[9001:], "damaged"),
        (lambda data: data[:12] + bytes([dictionary.VERSION + 1]) + data[13:], "newer Phrasebox"),
    ],
)
def test_a_spoilt_file_is_explained(small_book, tmp_path, spoil, cause):
    assert cause in complaint(tmp_path, spoil(small_book.read_bytes()))


def test_no_flipped_bit_in_the_header_gets_through(small_book, tmp_path):
    for bit in random.Random(0).sample(range(8 * 200), 100):
        data = bytearray(small_book.read_bytes())
        data[bit // 8] ^= 1 << bit % 8
        assert "bad.pbd" in complaint(tmp_path, data)


@pytest.mark.parametrize("name", [dictionary.NOTES, dictionary.ENCODER, dictionary.PIECES])
def test_a_correct_checksum_over_nonsense_is_still_damage(tmp_path, sections, name):
    assert "damaged" in complaint(tmp_path, assemble(sections | {name: b"\x07" * 4}))


@pytest.mark.parametrize("name", ["missing.pbd", "."])
def test_a_file_that_cannot_be_read_is_explained(tmp_path, name):
    assert "Cannot read" in inspect(tmp_path / name).stderr


@pytest.mark.parametrize("command", ["--help", "inspect"])
def test_light_commands_import_nothing_heavy(small_book, command):
    program = (
        "import sys; from phrasebox.cli import main; main(sys.argv[1:], standalone_mode=False);"
        "print({'numpy', 'numba', 'llvmlite', 'scipy', 'av'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program, command, small_book], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "set()"
