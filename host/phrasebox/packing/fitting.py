"""Rules to the best-sounding dictionary that fits a board."""

import io
import math

from phrasebox.errors import PhraseboxError
from phrasebox.hardware import Board, board_names, load_board, ram_bytes
from phrasebox.learning.rules import Piece, Rules
from phrasebox.packing.container import Sections, assemble
from phrasebox.packing.listening import listening_sections
from phrasebox.packing.speaking import Whole, needed_pieces, speaking_sections, wholes_of
from phrasebox.packing.speech import FULL_KILOHERTZ, LEAST_KILOHERTZ, coded_bytes
from phrasecore import voice
from phrasecore.dictionary import Dictionary

_LEAST_BYTES_A_SECOND = LEAST_KILOHERTZ * 1000 // 2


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


def _other_boards(flash: int, ram: int) -> str:
    boards = map(load_board, board_names())
    roomy = [board.name for board in boards if flash <= board.free_flash and ram <= board.heap]
    return f" It would fit {' or '.join(roomy)}: choose that with --board." if roomy else ""


def _check_fit(board: Board, flash: int, ram: int) -> None:
    if flash > board.free_flash:
        over = flash - board.free_flash
        seconds = math.ceil(over / _LEAST_BYTES_A_SECOND)
        shortfall = (
            f"{flash / 1024:,.0f} KB even with its speech at {LEAST_KILOHERTZ} kHz, which is "
            f"{math.ceil(over / 1024):,} KB more than {board.name} has free. Remove about {seconds:,} s of translations"
        )
    elif ram > board.heap:
        shortfall = (
            f"{ram / 1024:,.0f} KB of RAM, which is {math.ceil((ram - board.heap) / 1024):,} KB more than "
            f"{board.name} has. Split the phrasebook in two"
        )
    else:
        return
    raise PhraseboxError(
        f"The dictionary needs {shortfall}, or learn with --board none to use it on this computer only."
        + _other_boards(flash, ram)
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
