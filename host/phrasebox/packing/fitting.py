"""Rules to the best-sounding dictionary that fits a board."""

import io
import math
from collections import Counter
from dataclasses import replace

from phrasebox.errors import PhraseboxError
from phrasebox.hardware import Board, board_names, load_board, ram_bytes
from phrasebox.learning.rules import Piece, Rules
from phrasebox.packing.coarsening import MOST_SHARE
from phrasebox.packing.container import Sections, assemble
from phrasebox.packing.listening import listening_sections
from phrasebox.packing.pruning import prune
from phrasebox.packing.script import Script
from phrasebox.packing.speaking import Coder, needed_pieces, speaking_sections
from phrasebox.packing.speech import FULL_KILOHERTZ, LEAST_KILOHERTZ, code_piece, coded_bytes
from phrasecore import dictionary, voice
from phrasecore.dictionary import Dictionary

_LEAST_BYTES_A_SECOND = LEAST_KILOHERTZ * 1000 // 2
_PADDING = 4  # after the speech


def _assembled(
    scripts: list[Script], listening: list[Sections], pieces: list[Piece], kilohertz: int, coder: Coder = code_piece
) -> bytes:
    return assemble(*map(dict.__or__, listening, speaking_sections(scripts, pieces, kilohertz, coder), strict=False))


def _speechless(scripts: list[Script], listening: list[Sections]) -> bytes:
    return _assembled(scripts, listening, needed_pieces(scripts), FULL_KILOHERTZ, lambda piece, kilohertz: (b"", 0))


def without_speech(rules: Rules, listening: Sections) -> bytes:
    """A dictionary that listens as the whole one will."""
    return _speechless([Script(rules)], [listening])


def _listening(scripts: list[Script]) -> list[Sections]:
    """Two directions share one encoder in RAM. In flash, each has only the end of it that is tuned differently."""
    directions = [listening_sections(script.rules, script.coarsening) for script in scripts]
    encoders = [sections[dictionary.ENCODER] for sections in directions]
    if len(encoders) > 1:
        common = next((at for at, two in enumerate(zip(*encoders, strict=True)) if two[0] != two[1]), len(encoders[0]))
        for sections, encoder in zip(directions, encoders, strict=True):
            sections |= {dictionary.ENCODER: encoders[0], dictionary.TUNING: encoder[common:]}
    return directions


def _ram(scripts: list[Script], listening: list[Sections]) -> int:
    return ram_bytes(Dictionary(io.BytesIO(_speechless(scripts, listening))))


def _coarsened_to(heap: int, scripts: list[Script], listening: list[Sections]) -> list[Sections]:
    """With as few states merged as will fit. If too many would have to be, nothing changes."""
    over = _ram(scripts, listening) - heap
    if over <= 0:
        return listening
    least = math.ceil(100 * over / sum(len(sections[dictionary.STATES]) for sections in listening))
    for percent in range(least, round(100 * MOST_SHARE) + 1):  # short chains may not give their share
        coarser = _listening([replace(script, coarsening=percent / 100) for script in scripts])
        if _ram(scripts, coarser) <= heap:
            for script in scripts:
                script.coarsening = percent / 100
            return coarser
    return listening


def _speech_bytes(pieces: list[Piece], kilohertz: int) -> int:
    return sum(coded_bytes(piece, kilohertz) for piece in pieces) + _PADDING


def _affordable(scripts: list[Script], needed: list[Piece], kilohertz: int, room: float) -> list[Piece]:
    """Recorded sentences sound better than joined parts. Shortest first, so that as many as possible are kept."""
    stored = set(needed)
    uses = Counter(
        piece
        for script in scripts
        for spoken in script.spoken()
        for _, _, piece in script.wholes(*spoken)
        if piece not in stored
    )
    chosen = []
    for piece in sorted(uses, key=lambda piece: piece.end - piece.start):
        records = 4 * (uses[piece] * voice.WHOLE + voice.PIECE) + len(piece.recording.name.encode()) + 8
        room -= coded_bytes(piece, kilohertz) + records
        if room >= 0:
            chosen.append(piece)
    return chosen


def _prune_to(max_size: int, scripts: list[Script], listening: list[Sections]) -> None:
    whole = len(_speechless(scripts, listening)) + _speech_bytes(needed_pieces(scripts), LEAST_KILOHERTZ)
    prune(scripts, whole - max_size)
    if not all(script.counts()["sentences"] for script in scripts):
        raise PhraseboxError(
            f"{max_size / 1024:,.0f} KB leaves {'a direction' if len(scripts) > 1 else 'the dictionary'} nothing to "
            f"say. It takes {len(_speechless(scripts, listening)) / 1024:,.0f} KB before any speech, and "
            f"{math.ceil(whole / 1024):,} KB with every rule. Give a larger --max-size."
        )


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
            f", prune rules with --max-size {board.free_flash // 1024}KB"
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
    """One direction, which says all that its rules can."""
    return pack_scripts([Script(rules)], board)


def pack_scripts(scripts: list[Script], board: Board | None, max_size: int | None = None) -> bytes:
    """Aims for half of the free flash, so that an update can sit beside the dictionary it replaces.

    Prunes the scripts if even the lowest rate of speech would pass `max_size`, and coarsens them if RAM is short.
    """
    listening = _listening(scripts)
    if board:
        listening = _coarsened_to(board.heap, scripts, listening)
    aim = board.free_flash // 2 if board else math.inf
    if max_size is not None:
        _prune_to(max_size, scripts, listening)
        aim = min(aim, max_size)
    speechless = _speechless(scripts, listening)
    needed = needed_pieces(scripts)
    room = aim - len(speechless)
    rates = range(FULL_KILOHERTZ, LEAST_KILOHERTZ, -1)
    kilohertz = next((rate for rate in rates if _speech_bytes(needed, rate) <= room), LEAST_KILOHERTZ)
    speech = _speech_bytes(needed, kilohertz)
    if board:
        _check_fit(board, len(speechless) + speech, _ram(scripts, listening))
    return _assembled(scripts, listening, needed + _affordable(scripts, needed, kilohertz, room - speech), kilohertz)
