"""The file's frame, against docs/format.md and the board's reader."""

import io
import zlib

import pytest

from handmade import opened
from phrasebox.packing.container import assemble
from phrasecore import dictionary
from phrasecore.dictionary import Dictionary, DictionaryError

DATA = assemble({b"ONE": b"abc", b"TWO": b"defgh"}, {b"ONE": b"i"})


def fault(data):
    with pytest.raises(DictionaryError) as caught:
        opened(data).verify()
    return caught.value.args[0]


def test_the_bytes_are_laid_out_as_documented():
    checked = (
        bytes([65, 0, 0, 0, 1, 0, 3, 0])
        + (b"ONE\0" + bytes([52, 0, 0, 0, 3, 0, 0, 0]))
        + (b"TWO\0" + bytes([56, 0, 0, 0, 5, 0, 0, 0]))
        + (b"ONE\1" + bytes([64, 0, 0, 0, 1, 0, 0, 0]))
        + b"abc\0defgh\0\0\0i"
    )
    assert b"PHBX" + zlib.crc32(checked).to_bytes(4, "little") + checked == DATA


def test_each_direction_has_its_own_sections():
    first, second = (Dictionary(io.BytesIO(DATA), direction) for direction in (0, 1))
    first.verify()
    assert (first.load(b"ONE"), first.load(b"TWO"), second.load(b"ONE")) == (b"abc", b"defgh", b"i")
    with pytest.raises(DictionaryError, match=dictionary.DAMAGED):
        second.load(b"TWO")


def test_every_flipped_bit_is_noticed():
    for bit in range(8 * len(DATA)):
        flipped = bytearray(DATA)
        flipped[bit // 8] ^= 1 << bit % 8
        assert (fault(flipped) == dictionary.NOT_A_DICTIONARY) == (bit < 32)


def test_every_beginning_is_called_cut_off():
    assert {fault(DATA[:size]) for size in range(1, len(DATA))} == {dictionary.CUT_OFF}


def test_a_later_version_is_called_newer_whatever_follows_its_header():
    assert fault(DATA[:12] + bytes([2, 0, 255, 255])) == dictionary.NEWER
