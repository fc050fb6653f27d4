"""The sections that the board speaks with: each pattern's word order, and the coded pieces."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass

from phrasebox.learning.rules import Piece, Rules
from phrasebox.packing.container import Sections, words
from phrasebox.packing.listening import place_values
from phrasebox.packing.speech import code_piece, resampler_tables
from phrasecore import dictionary, voice

Coder = Callable[[Piece, int], tuple[bytes, int]]


@dataclass(frozen=True)
class Whole:
    """A recording of one sentence of a pattern. It sounds better than joined parts, but is not needed."""

    pattern: int
    sentence: int
    piece: Piece


def wholes_of(rules: Rules) -> list[Whole]:
    return [
        Whole(number, sum(map(int.__mul__, fillers, place_values(pattern))), piece)
        for number, pattern in enumerate(rules.all_patterns)
        for fillers, piece in pattern.wholes.items()
    ]


def needed_pieces(rules: Rules) -> list[Piece]:
    forms = (form for pattern in rules.all_patterns for saying in pattern.sayings for form in saying.forms)
    return list(dict.fromkeys(form for form in forms if form))


def rule_counts(rules: Rules) -> dict[str, int]:
    classes = {slot for pattern in rules.patterns for slot in pattern.slots if len(slot.fillers) > 1}
    return {
        "phrases": len(rules.phrases),
        "patterns": len(rules.patterns),
        "classes": len(classes),
        "fillers": len({filler for slot in classes for filler in slot.fillers}),
        "sentences": sum(pattern.sentences for pattern in rules.all_patterns),
    }


def speaking_sections(rules: Rules, wholes: list[Whole], kilohertz: int, coder: Coder = code_piece) -> Sections:
    pieces = dict.fromkeys([*needed_pieces(rules), *(whole.piece for whole in wholes)])
    numbers: dict[Piece | None, int] = {None: voice.NO_PIECE} | {piece: n for n, piece in enumerate(pieces)}
    recordings = {name: n for n, name in enumerate(dict.fromkeys(piece.recording.name for piece in pieces))}
    order: list[tuple[int, int, int]] = []
    forms: list[int] = []
    for pattern in rules.all_patterns:
        for saying in pattern.sayings:
            place_value = 1 if saying.slot is None else place_values(pattern)[saying.slot]
            order.append((place_value, len(saying.forms), len(forms)))
            forms += [numbers[form] for form in saying.forms]
    records, speech = [], bytearray()
    for piece in pieces:
        coded, step = coder(piece, kilohertz)
        origin = recordings[piece.recording.name], piece.recording.offset + piece.start
        records.append((len(speech), piece.end - piece.start, kilohertz, step, *origin))
        speech += coded
    notes = {"recordings": list(recordings), "rules": rule_counts(rules)}
    return {
        dictionary.RESAMPLER: resampler_tables(),
        dictionary.WORD_ORDER: words(order),
        dictionary.FORMS: words(forms),
        dictionary.WHOLES: words(sorted((whole.pattern, whole.sentence, numbers[whole.piece]) for whole in wholes)),
        dictionary.PIECES: words(records),
        dictionary.SPEECH: bytes(speech),
        dictionary.NOTES: zlib.compress(json.dumps(notes).encode()),
    }
