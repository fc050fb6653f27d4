"""The sections that the board speaks with: each pattern's word order, and the coded pieces."""

import json
import zlib
from collections.abc import Callable

from phrasebox.learning.rules import Piece, Rules
from phrasebox.packing.bars import bar_section
from phrasebox.packing.container import Sections, words
from phrasebox.packing.listening import place_values
from phrasebox.packing.script import Script
from phrasebox.packing.speech import code_piece, resampler_tables
from phrasecore import dictionary, voice

Coder = Callable[[Piece, int], tuple[bytes, int]]


def needed_pieces(scripts: list[Script]) -> list[Piece]:
    return list(dict.fromkeys(piece for script in scripts for _, piece in script.needed()))


def rule_counts(rules: Rules) -> dict[str, int]:
    return Script(rules).counts()


def speaking_sections(
    scripts: list[Script], pieces: list[Piece], kilohertz: int, coder: Coder = code_piece
) -> list[Sections]:
    """For each direction. They share `pieces`, which holds the needed ones and any recorded sentences."""
    recordings = {name: n for n, name in enumerate(dict.fromkeys(piece.recording.name for piece in pieces))}
    records, speech = [], bytearray()
    for piece in pieces:
        coded, step = coder(piece, kilohertz)
        origin = recordings[piece.recording.name], piece.recording.offset + piece.start
        records.append((len(speech), piece.end - piece.start, kilohertz, step, *origin))
        speech += coded
    counts = {name: script.counts() for name, script in zip(("rules", "reverse_rules"), scripts, strict=False)}
    shared = {
        dictionary.RESAMPLER: resampler_tables(),
        dictionary.PIECES: words(records),
        dictionary.SPEECH: bytes(speech),
        dictionary.NOTES: zlib.compress(json.dumps({"recordings": list(recordings)} | counts).encode()),
    }
    return [_wording(script, pieces) | shared for script in scripts]


def _wording(script: Script, pieces: list[Piece]) -> Sections:
    numbers: dict[Piece | None, int] = {None: voice.NO_PIECE} | {piece: n for n, piece in enumerate(pieces)}
    order: list[tuple[int, int, int]] = []
    forms: list[int] = []
    entries, wholes = [], []
    for place, (number, pattern) in enumerate(script.spoken()):
        values = place_values(pattern)
        entries.append((len(order), len(order) + len(pattern.sayings)))
        for saying, step in zip(pattern.sayings, script.steps(number, pattern), strict=True):
            order.append((1 if saying.slot is None else values[saying.slot], len(step), len(forms)))
            forms += [numbers[form] if needs else voice.UNSAID for needs, form in step]
        for _, digits, piece in script.wholes(number, pattern):
            if piece in numbers:
                wholes.append((place, sum(map(int.__mul__, digits, values, strict=False)), numbers[piece]))
    optional = {
        dictionary.BARS: bar_section(script.barred, script.rules.all_patterns),
        dictionary.ECHOES: words(entries[len(script.rules.all_patterns) :]),
        dictionary.ORIGINS: script.origins,
    }
    return {name: section for name, section in optional.items() if section} | {
        dictionary.WORD_ORDER: words(order),
        dictionary.FORMS: words(forms),
        dictionary.WHOLES: words(sorted(wholes)),
    }
