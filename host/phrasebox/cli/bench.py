"""`phrasebox bench`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasebox.errors import PhraseboxError
from phrasebox.hardware import DEFAULT_BOARD, Board, load_board
from phrasebox.pace import Pace
from phrasecore.features import HOP

if TYPE_CHECKING:
    from phrasebox.emulation.timing import Estimate


@click.command()
@click.argument("book", type=click.Path(path_type=Path, readable=False))
@click.argument("speech", type=click.Path(path_type=Path, readable=False))
@click.option("--board", "board_name", help=f"The board to estimate for.  [default: {DEFAULT_BOARD}, or the port's]")
@click.option("--port", help="Also time the board on this serial port, which must have this dictionary.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def bench(book: Path, speech: Path, board_name: str | None, port: str | None, as_json: bool) -> None:
    """Estimate a board's cycles, delay and heap for one recording.

    The board's own machine code runs in an emulator, so no board is needed.
    """
    from phrasebox.contents import DictionaryFile

    board = load_board(board_name or DEFAULT_BOARD)
    file = DictionaryFile(book)
    frames = _frames(speech)
    measured = None
    if port:
        from phrasebox.device.stopwatch import measure

        board, measured = measure(port, file, frames, board_name)

    from phrasebox.emulation.processor import Fault
    from phrasebox.emulation.timing import estimate

    try:
        estimated = estimate(file, frames, board)
    except Fault as fault:
        raise PhraseboxError(f"The emulated board went wrong in {fault}. Report this, with both files.") from None
    if as_json:
        figures = asdict(estimated)
        line = {"board": board.name, **figures.pop("pace"), **figures, "measured": measured and asdict(measured)}
        click.echo(json.dumps(line))
    else:
        click.echo(_report(board, estimated, measured))


def _frames(speech: Path) -> list[bytes]:
    from phrasebox.corpus.audio import read_audio
    from phrasebox.phrasebook import MOST_SECONDS

    samples = read_audio(speech, MOST_SECONDS).astype("<i2")
    if len(samples) < HOP:
        raise PhraseboxError(f'"{speech}" is shorter than one frame of 20 ms. Give a recording of a phrase.')
    return [samples[end - HOP : end].tobytes() for end in range(HOP, len(samples) + 1, HOP)]


def _report(board: Board, estimated: Estimate, measured: Pace | None) -> str:
    lines = [f"Estimated for the {board.title}: {estimated.pace.status}", "", "Stage        Mcycles/s  Of which"]
    for stage, kernels in sorted(estimated.stages.items(), key=lambda entry: -sum(entry[1].values())):
        shares = ", ".join(f"{name} {kernels[name]:.1f}" for name in sorted(kernels, key=lambda name: -kernels[name]))
        lines.append(f"{stage:<12} {sum(kernels.values()):>9.1f}  {shares}")
    lines += ["", f"{'':<12} Estimated{'  Measured' if measured else ''}"]
    rows = (
        ("Listening", "mcycles_per_s", 1, f"Mcycles/s of {board.hertz / 1e6:.0f}"),
        ("Worst frame", "worst_frame_ms", 1, "ms of 20"),
        ("Latency", "latency_ms", 1, "ms from the button's settling to the first sample"),
        ("Heap", "heap_bytes", 1024, f"KB of {board.heap // 1024}"),
    )
    for title, name, unit, meaning in rows:
        columns = "".join(f"{getattr(pace, name) / unit:>10.1f}" for pace in (estimated.pace, measured) if pace)
        lines.append(f"{title:<12}{columns}  {meaning}")
    if estimated.speaking_mcycles_per_s:
        lines.append(f"{'Speaking':<12}{estimated.speaking_mcycles_per_s:>10.1f}{' ' * 10 * bool(measured)}  Mcycles/s")
    return "\n".join(lines)
