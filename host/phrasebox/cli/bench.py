"""`phrasebox bench`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasebox.errors import PhraseboxError
from phrasebox.hardware import DEFAULT_BOARD, Board, load_board, ram_bytes

if TYPE_CHECKING:
    from phrasebox.emulation.timing import Timing

_FRAME_MS = 20


@click.command()
@click.argument("book", type=click.Path(path_type=Path, readable=False))
@click.argument("speech", type=click.Path(path_type=Path, readable=False))
@click.option("--board", "board_name", default=DEFAULT_BOARD, show_default=True, help="The board to estimate for.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def bench(book: Path, speech: Path, board_name: str, as_json: bool) -> None:
    """Estimate a board's cycles, delay and heap for one recording.

    The board's own machine code runs in an emulator. No board is needed, and none is timed.
    """
    from phrasebox.contents import DictionaryFile
    from phrasebox.corpus.audio import read_audio
    from phrasebox.phrasebook import MOST_SECONDS
    from phrasecore.features import HOP

    board = load_board(board_name)
    file = DictionaryFile(book)
    samples = read_audio(speech, MOST_SECONDS)
    if len(samples) < HOP:
        raise PhraseboxError(f'"{speech}" is shorter than one frame of {_FRAME_MS} ms. Give a recording of a phrase.')

    from phrasebox.emulation.processor import Fault
    from phrasebox.emulation.timing import estimate

    try:
        timing = estimate(file, samples, board)
    except Fault as fault:
        raise PhraseboxError(f"The emulated board went wrong in {fault}. Report this, with both files.") from None
    heap = ram_bytes(file.open())
    if as_json:
        click.echo(json.dumps({"board": board.name, "estimated": True, **asdict(timing), "heap_bytes": heap}))
    else:
        click.echo(_report(board, timing, heap))


def _report(board: Board, timing: "Timing", heap: int) -> str:
    megahertz = board.hertz / 1e6
    lines = [
        f"Estimated for the {board.title} at {megahertz:.0f} MHz, on {timing.seconds} s of speech ({timing.status})",
        "",
        f"{'Stage':<12} {'Mcycles/s':>9}  Of which",
    ]
    for stage, kernels in sorted(timing.stages.items(), key=lambda entry: -sum(entry[1].values())):
        shares = ", ".join(f"{name} {kernels[name]:.1f}" for name in sorted(kernels, key=lambda name: -kernels[name]))
        lines.append(f"{stage:<12} {sum(kernels.values()):>9.1f}  {shares}")
    lines += [
        "",
        f"Listening    {timing.mcycles_per_s:>9.1f}  Mcycles/s, {timing.mcycles_per_s / megahertz:.0%} of the core",
        f"Speaking     {timing.speaking_mcycles_per_s:>9.1f}  Mcycles/s",
        f"Worst frame  {timing.worst_frame_ms:>9.1f}  ms of {_FRAME_MS}",
        f"Latency      {timing.latency_ms:>9.1f}  ms from the release to the first sample",
        f"Heap         {heap / 1024:>9.0f}  KB of {board.heap // 1024}",
    ]
    return "\n".join(lines)
