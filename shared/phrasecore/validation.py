"""Checks every size, offset and index that a kernel will trust, since viper checks no bounds.

A checksum shows only that a file is as it was written. Values that can do no worse than translate badly are let be.
"""

import struct

from micropython import const

from phrasecore import bars, dictionary, encoder, features, voice
from phrasecore.decoder import PATTERN
from phrasecore.dictionary import Dictionary, DictionaryError
from phrasecore.kernels import search, speech
from phrasecore.kernels.layers import MOST_COLUMNS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

_MOST_LAYERS = const(16)
_MOST_FRAMES_BACK = const(255)
_LEAST_DELAY = const(2)  # `weigh` reads two frames ahead in the trail
_MOST_TOKENS = const(1 << 16)
_MOST_COST = const(1 << 14)  # so that no score overflows into an index of `prune`
_MOST_BEAM = const(1 << 24)
_CHAIN = const(2)  # words: its first state, and its filler
_BLOCK_RECORDS = const(32)
_LEAST_SETTINGS = 20  # any further ones that a file lacks are 0


def validate(book: Dictionary, still_busy: "Callable[[], None]" = lambda: None) -> None:
    """Raises DictionaryError unless translators can run on each direction of `book` and stay inside their buffers."""
    _check_front_end(book.load(dictionary.FRONT_END))
    width = _check_encoder(book)
    for direction in book.directions():
        for shared in (dictionary.FRONT_END, dictionary.ENCODER, dictionary.PIECES):
            _need(direction.span(shared) == book.span(shared))
        _need(_tuning_bytes(direction) == _tuning_bytes(book) < book.span(dictionary.ENCODER)[1])
        _need(direction.span(dictionary.CODEBOOK)[1] == search.STAGES * search.CODES * width)
        still_busy()
        _check_voice(direction, _check_search(direction, still_busy), still_busy)


def _tuning_bytes(book: Dictionary) -> int:
    return book.sections.get(dictionary.TUNING, (0, 0))[1]


def _need(holds: bool) -> None:
    if not holds:
        raise DictionaryError(dictionary.DAMAGED)


def _count(book: Dictionary, name: bytes, words: int) -> int:
    count, rest = divmod(book.span(name)[1], 4 * words)
    _need(rest == 0)
    return count


def _records(book: Dictionary, name: bytes, words: int, still_busy: "Callable[[], None]") -> "Iterator[Sequence[int]]":
    """A block at a time, since some sections are never held in RAM."""
    count = _count(book, name, words)
    for first in range(0, count, _BLOCK_RECORDS):
        block = book.words(name, first * words, min(_BLOCK_RECORDS, count - first) * words)
        still_busy()
        for at in range(0, len(block), words):
            yield block[at : at + words]


def _check_front_end(tables: memoryview) -> None:
    """Tables that add energy could overflow a power, whose logarithm is looked up."""
    _need(len(tables) == features.TABLE_BYTES)
    twiddles, reversal = features.TWIDDLES_AT, features.REVERSAL_AT
    slopes, logs = features.SLOPES_AT, features.LOGS_AT
    for point in range(features.POINTS):
        cos, sin = struct.unpack_from("<hh", tables, twiddles + 4 * point)
        _need((cos >> 2) ** 2 + (sin >> 2) ** 2 <= 8194**2)
        _need(tables[slopes + 2 * point] <= features.BANDS and tables[slopes + 2 * point + 1] <= 16)
    _need(len(set(tables[reversal:slopes])) == features.POINTS)
    _need(all(16 <= log <= 48 for log in tables[logs + 4 :]))


def _check_encoder(book: Dictionary) -> int:
    """Returns the width of its vectors."""
    offset, size = book.span(dictionary.ENCODER)
    head = bytearray(encoder.HEAD_BYTES + _MOST_LAYERS * encoder.LAYER_BYTES)
    book.read_into(offset, head)
    count, delay, skip = struct.unpack_from(encoder.HEAD, head)
    _need(2 <= count <= _MOST_LAYERS and _LEAST_DELAY <= delay <= _MOST_FRAMES_BACK)
    end = encoder.HEAD_BYTES + count * encoder.LAYER_BYTES
    given = features.WIDTH
    for number in range(count):
        place = encoder.HEAD_BYTES + number * encoder.LAYER_BYTES
        inputs, rows, taps, dilation = struct.unpack_from(encoder.LAYER, head, place)
        columns = inputs * taps + (skip if number == count - 1 else 0)
        _need(inputs == given and taps > 0 and (taps - 1) * dilation <= _MOST_FRAMES_BACK)
        _need(0 < rows <= MOST_COLUMNS and columns <= MOST_COLUMNS and rows % 4 == columns % 4 == 0)
        _need(number > 0 or skip <= columns)
        end += rows * (columns + 4)
        given = rows
    _need(end <= size and given > encoder.EXTRAS)
    return given - encoder.EXTRAS


def _check_search(book: Dictionary, still_busy: "Callable[[], None]") -> int:
    """Returns the number of nodes."""
    _need(_LEAST_SETTINGS <= _count(book, dictionary.SETTINGS, 1) <= search.SETTING_COUNT)
    settings = book.words(dictionary.SETTINGS)
    nodes = settings[search.NODES]
    _need(0 < nodes <= settings[search.CAPACITY] <= _MOST_TOKENS)
    _need(settings[search.SLOT_COUNT] == _count(book, dictionary.SLOTS, search.SLOT) <= search.MOST_SLOTS)
    _need(settings[search.BEAM] <= _MOST_BEAM)
    _need(max(settings[search.SILENCE_COST], settings[search.UNHEARD_COST]) <= _MOST_COST)

    states = _count(book, dictionary.STATES, 1)
    _need(0 < states <= 1 << search.STATE_BITS)
    codes = book.load(dictionary.STATES)
    _need(codes[-4] >= search.LAST_STATE)  # so every chain ends
    for at in range(0, len(codes), 4):  # the top bit of the first two codes is a flag
        _need(codes[at + 2] < search.CODES and codes[at + 3] < search.CODES)
    for first_state, _ in _records(book, dictionary.CHAINS, _CHAIN, still_busy):
        _need(first_state < states)
    chains = _count(book, dictionary.CHAINS, _CHAIN)
    for start, end, first_chain, end_chain, _ in _records(book, dictionary.SLOTS, search.SLOT, still_busy):
        _need(start < nodes and end < nodes and first_chain <= end_chain <= chains)
    return nodes


def _check_voice(book: Dictionary, nodes: int, still_busy: "Callable[[], None]") -> None:
    _need(book.span(dictionary.RESAMPLER)[1] >= 2 * (speech.PHASES * speech.TAPS + speech.STEPS))
    entries = _count(book, dictionary.WORD_ORDER, voice.ORDER)
    forms = _count(book, dictionary.FORMS, 1)
    pieces = _count(book, dictionary.PIECES, voice.PIECE)
    speech_bytes = book.span(dictionary.SPEECH)[1]
    for node, first, end in _records(book, dictionary.PATTERNS, PATTERN, still_busy):
        _need(node < nodes and first <= end <= entries)
    if dictionary.ECHOES in book.sections:
        _need(_count(book, dictionary.ECHOES, voice.ECHO) == _count(book, dictionary.PATTERNS, PATTERN))
        for first, end in _records(book, dictionary.ECHOES, voice.ECHO, still_busy):
            _need(first <= end <= entries)
    if dictionary.BARS in book.sections:
        for _, place_value, fillers, _, _ in _records(book, dictionary.BARS, bars.TEST, still_busy):
            _need(place_value > 0 and fillers > 0)
    for place_value, fillers, first_form in _records(book, dictionary.WORD_ORDER, voice.ORDER, still_busy):
        _need(place_value > 0 and fillers > 0 and first_form + fillers <= forms)
    for (piece,) in _records(book, dictionary.FORMS, 1, still_busy):
        _need(piece < pieces or piece in (voice.NO_PIECE, voice.UNSAID))
    for _, _, piece in _records(book, dictionary.WHOLES, voice.WHOLE, still_busy):
        _need(piece < pieces)
    for offset, samples, kilohertz, step, _, _ in _records(book, dictionary.PIECES, voice.PIECE, still_busy):
        _need(0 < kilohertz <= speech.PHASES and step < speech.STEPS)
        _need(offset + samples * kilohertz // (2 * speech.PHASES) <= speech_bytes)
