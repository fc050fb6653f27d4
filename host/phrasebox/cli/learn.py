"""`phrasebox learn`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasebox.hardware import DEFAULT_BOARD, board_names

if TYPE_CHECKING:
    from phrasebox.teaching import Summary

_MOST_ALIKE = 10


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def describe(summary: "Summary", output: Path) -> str:
    board = summary.board

    def against(used: int, available: int | None) -> str:
        return f"{used / 1024:,.0f} KB" + (
            f" of {available / 1024:,.0f} KB on {board.name}" if board and available else ""
        )

    lines = [
        f"Learnt {output} from {_counted(summary.pairs, 'pair')}.",
        f"  Rules      {_counted(summary.phrases, 'whole phrase')}, {_counted(summary.patterns, 'pattern')}, "
        f"{_counted(summary.fillers, 'filler')} in {_counted(summary.classes, 'class')}",
        f"  Sentences  {summary.sentences:,}",
        f"  Flash      {against(summary.flash_bytes, board.free_flash if board else None)}",
        f"  RAM        {against(summary.ram_bytes, board.heap if board else None)}",
    ]
    if board and summary.flash_bytes > board.free_flash // 2:
        lines.append("It takes over half of the flash, so an update has to erase it first.")
    if summary.unused:
        lines.append(f"Could not use {_counted(len(summary.unused), 'pair')}:")
        lines += [f"  {unused.origin}: {unused.reason}" for unused in summary.unused]
    if summary.alike:
        lines.append(
            "These sound alike, so either may be refused. Reword one, or give both one target if they mean the same:"
        )
        lines += [f"  {one} and {other}" for one, other in summary.alike[:_MOST_ALIKE]]
        if len(summary.alike) > _MOST_ALIKE:
            lines.append(f"  and {len(summary.alike) - _MOST_ALIKE} more, less alike")
    return "\n".join(lines)


def learn_with_progress(pairs: Path, output: Path, board: str | None, method: str = "pooled") -> None:
    from rich.console import Console
    from rich.progress import Progress

    from phrasebox import teaching

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("")

        def show(step: str, done: int, total: int) -> None:
            if bar.disable and step != bar.tasks[0].description:
                click.echo(f"{step}...", err=True)
            bar.update(task, description=step, completed=done, total=total)

        summary = teaching.learn(pairs, output, board=board, method=method, progress=show)
    click.echo(describe(summary, output))


@click.command()
@click.argument("pairs", type=click.Path(path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The dictionary to write.")
@click.option(
    "--board",
    type=click.Choice([*board_names(), "none"], case_sensitive=False),
    default=DEFAULT_BOARD,
    show_default=True,
    help="The board that it must fit; none lifts the limit.",
)
@click.option(
    "--method",
    type=click.Choice(["pooled", "pairwise"]),
    default="pooled",
    show_default=True,
    help="Ask all pairs at once, or two at a time as Murakami et al. did, which generalises less.",
)
def learn(pairs: Path, output: Path, board: str, method: str) -> None:
    """Learn rules from PAIRS of recordings and pack them into a dictionary.

    PAIRS is a table with the columns source and target, a folder holding source/ and target/, or the work of
    SayMore, Lig-Aikuma, ELAN or Praat.
    """
    learn_with_progress(pairs, output, None if board == "none" else board, method)
