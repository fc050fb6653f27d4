"""Dictionaries with a right checksum and wrong contents. Run as a program, this file is the fuzzer."""

import hashlib
import io
import json
import os
import random
import struct
import subprocess
import sys
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import phrasebox
from phrasebox.corpus.audio import read_audio
from phrasebox.packing.container import assemble
from phrasebox.simulator.files import Files
from phrasecore import dictionary, link
from phrasecore.decoder import PATTERN
from phrasecore.dictionary import Dictionary, DictionaryError
from phrasecore.kernels import Kernels
from phrasecore.translator import Translator
from phrasecore.validation import validate


def with_checksum(data):
    return bytes(data[:4]) + struct.pack("<I", zlib.crc32(data[dictionary.CHECKED_FROM :])) + bytes(data[8:])


def mutant(original, chance):
    """One or two fields changed, to values near their own or at a limit."""
    spans = Dictionary(io.BytesIO(original)).sections
    spans[dictionary.ENCODER] = spans[dictionary.ENCODER][0], 48  # its shapes, not its weights
    spans[b"table"] = dictionary.HEADER_BYTES, len(spans) * dictionary.SECTION_BYTES
    for content in (dictionary.CODEBOOK, dictionary.SPEECH, dictionary.NOTES):
        del spans[content]
    data = bytearray(original)
    offset, size = chance.choice([span for span in spans.values() if span[1]])
    for _ in range(chance.choice([1, 1, 2])):
        width = chance.choice([1, 2, 4, 4])
        at = offset + width * chance.choice([chance.randrange(size // width)] * 5 + [size // width - 1])
        old = int.from_bytes(data[at : at + width], "little")
        new = chance.choice([0, 1, -1, old + 1, old - 1, old + 4, old - 4, 2 * old, old ^ 128, chance.getrandbits(32)])
        data[at : at + width] = (new % 256**width).to_bytes(width, "little")
    return with_checksum(data)


def exercise(book, frames):
    translator = Translator(book, Kernels())
    translator.start()
    for frame in frames:
        translator.push(frame)
    translator.finish()
    patterns, voice = translator.decoder.patterns, translator.voice
    for pattern in range(len(patterns) // PATTERN):
        for sentence in range(12):
            voice.pieces(pattern, sentence, *patterns[pattern * PATTERN + 1 : (pattern + 1) * PATTERN])
    for piece in range(book.span(dictionary.PIECES)[1] // 24):
        voice.start([piece])
        voice.fill(bytearray(64))


def fuzz(path, speech, count):
    """A kernel that leaves its buffer raises IndexError here, as PHRASEBOX_CHECK_BOUNDS is set."""
    original, chance = Path(path).read_bytes(), random.Random(0)
    samples = read_audio(speech, 15)
    frames = list(samples[: len(samples) // 320 * 320].reshape(-1, 320))
    outcomes = Counter()
    for _ in range(int(count)):
        data = mutant(original, chance)
        try:
            book = Dictionary(io.BytesIO(data))
        except DictionaryError:
            continue
        try:
            validate(book)
        except DictionaryError:
            outcomes["refused"] += 1
        else:
            exercise(book, frames)
            outcomes["ran"] += 1
    unchecked = bytearray(original)
    unchecked[Dictionary(io.BytesIO(original)).span(dictionary.CHAINS)[0] + 2] = 1
    with pytest.raises(IndexError, match="outside its buffer"):  # the fuzzer can see what it looks for
        exercise(Dictionary(io.BytesIO(unchecked)), frames)
    print(json.dumps(outcomes))


def test_no_dictionary_that_passes_takes_a_kernel_outside_its_buffers(hotel_book, hotel):
    command = [sys.executable, __file__, hotel_book, hotel / "spoken/new-where-is-the-museum.opus", "600"]
    done = subprocess.run(command, env=os.environ | {"PHRASEBOX_CHECK_BOUNDS": "1"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    outcomes = json.loads(done.stdout)
    assert min(outcomes["refused"], outcomes["ran"]) > 100


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.data())
def test_the_reader_raises_only_its_own_error(tiny_sections, data):
    spoilt = bytearray(assemble(tiny_sections))
    original = bytes(spoilt)
    at = data.draw(st.integers(0, 250))
    spoilt[at : at + data.draw(st.sampled_from([0, 1, 2, 4, 100_000]))] = data.draw(st.binary(max_size=4))
    if spoilt == original:
        return
    with pytest.raises(DictionaryError):
        book = Dictionary(io.BytesIO(spoilt))
        book.verify()


@pytest.fixture
def hostile(tiny_sections, tmp_path):
    """Its first chain starts far beyond the states."""
    path = tmp_path / "hostile.pbd"
    chains = struct.pack("<I", 500_000) + tiny_sections[dictionary.CHAINS][4:]
    path.write_bytes(assemble(tiny_sections | {dictionary.CHAINS: chains}))
    return path


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        (dictionary.TUNING, lambda section: bytes(1 << 20)),
        (dictionary.ENCODER, lambda section: section + bytes(4)),
        (dictionary.ECHOES, lambda section: section[:-8]),
        (dictionary.ECHOES, lambda section: section[:-4] + struct.pack("<I", 9999)),
        (dictionary.CHAINS, lambda section: struct.pack("<I", 500_000) + section[4:]),
    ],
)
def test_the_second_direction_is_checked_too(two_way_book, name, spoil):
    books = Dictionary(io.BytesIO(two_way_book.read_bytes())).directions()
    first, second = ({each: bytes(book.load(each)) for each in book.sections} for book in books)
    validate(Dictionary(io.BytesIO(assemble(first, second))))
    with pytest.raises(DictionaryError):
        validate(Dictionary(io.BytesIO(assemble(first, second | {name: spoil(second[name])}))))


def test_the_host_refuses_wrong_offsets(hostile):
    with pytest.raises(phrasebox.PhraseboxError, match="is damaged"):
        phrasebox.Phrasebook(hostile)


def test_the_handheld_refuses_wrong_offsets_over_the_link_and_at_start(handheld, hostile, morning):
    data = hostile.read_bytes()
    digest = hashlib.sha256(data).digest()
    with handheld.connect() as connection:
        connection.request(link.BEGIN, struct.pack(link.BEGINNING, len(data), digest, False))
        for offset in range(0, len(data), link.MOST_DATA):
            connection.request(link.DATA, struct.pack(link.OFFSET, offset) + data[offset : offset + link.MOST_DATA])
        with pytest.raises(link.Refusal) as refusal:
            connection.request(link.COMMIT, digest)
    assert refusal.value.args == (link.UNUSABLE, 0, dictionary.DAMAGED)
    handheld.wait(1)
    handheld.settle()
    assert np.array_equal(handheld.ask(morning.speech), morning.translation)

    handheld.power_off()
    with Files(handheld.circuit.flash).open("book.pbd", "wb") as file:
        file.write(data)
    handheld.power_on()
    assert handheld.status()["sha256"] is None


if __name__ == "__main__":
    fuzz(*sys.argv[1:])
