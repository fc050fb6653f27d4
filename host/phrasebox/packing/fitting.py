"""Rules to the best-sounding dictionary that fits a board."""

import io
import math

from phrasebox.errors import PhraseboxError
from phrasebox.hardware import Board, ram_bytes
from phrasebox.learning.rules import Piece, Rules
from phrasebox.packing.container import Sections, assemble
from phrasebox.packing.listening import listening_sections
from phrasebox.packing.speaking import Whole, needed_pieces, speaking_sections, wholes_of
from phrasebox.packing.speech import FULL_KILOHERTZ, LEAST_KILOHERTZ, coded_bytes
from phrasecore import voice
from phrasecore.dictionary import Dictionary

_OTHER_WAYS = "or learn with --board esp32s3 (16 MB of flash), or --board none to use it on this computer only"


def without_speech(rules: Rules, listening: Sections) -> bytes:
    """A dictionary that listens as the whole one will."""
    return assemble(listening | speaking_sections(rules, [], FULL_KILOHERTZ, lambda piece, kilohertz: (b"", 0)))


def _speech_bytes(pieces: list[Piece], kilohertz: int) -> int:
    return sum(coded_bytes(piece, kilohertz) for piece in pieces)


def _affordable(wholes: list[Whole], kilohertz: int, room: float) -> list[Whole]:
    """Shortest first, so that as many sentences as possible are said in one breath."""
    chosen = []
    for whole in sorted(wholes, key=lambda whole: whole.piece.end - whole.piece.start):
        records = 4 * (voice.WHOLE + voice.PIECE) + len(whole.piece.recording.name.encode()) + 8
        room -= coded_bytes(whole.piece, kilohertz) + records
        if room >= 0:
            chosen.append(whole)
    return chosen


def _check_fit(board: Board, flash: int, ram: int) -> None:
    if flash > board.free_flash:
        over = flash - board.free_flash
        raise PhraseboxError(
            f"The dictionary needs {flash / 1024:,.0f} KB even with its speech at {LEAST_KILOHERTZ} kHz, which is "
            f"{math.ceil(over / 1024):,} KB more than {board.name} has free. Remove about "
            f"{math.ceil(over / (LEAST_KILOHERTZ * 500))} s of translations, {_OTHER_WAYS}."
        )
    if ram > board.heap:
        raise PhraseboxError(
            f"The dictionary needs {ram / 1024:,.0f} KB of RAM, which is {math.ceil((ram - board.heap) / 1024):,} KB "
            f"more than {board.name} has. Split the phrasebook in two, or use --board none on this computer only."
        )


def pack(rules: Rules, board: Board | None) -> bytes:
    """Aims for half of the free flash, so that an update can sit beside the dictionary it replaces."""
    listening = listening_sections(rules)
    speechless = without_speech(rules, listening)
    needed = needed_pieces(rules)
    room = (board.free_flash // 2 if board else math.inf) - len(speechless) - 4
    rates = range(FULL_KILOHERTZ, LEAST_KILOHERTZ, -1)
    kilohertz = next((rate for rate in rates if _speech_bytes(needed, rate) <= room), LEAST_KILOHERTZ)
    speech = _speech_bytes(needed, kilohertz)
    if board:
        _check_fit(board, len(speechless) + speech + 4, ram_bytes(Dictionary(io.BytesIO(speechless))))
    return assemble(
        listening | speaking_sections(rules, _affordable(wholes_of(rules), kilohertz, room - speech), kilohertz)
    )
