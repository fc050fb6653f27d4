"""`phrasebox learn`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phrasebox.hardware import DEFAULT_BOARD, board_names

if TYPE_CHECKING:
    from phrasebox.teaching import Summary

_MOST_ALIKE = 10
_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20}


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def _rules(counts: dict[str, int]) -> str:
    phrases, patterns = _counted(counts["phrases"], "whole phrase"), _counted(counts["patterns"], "pattern")
    classes = f" in {_counted(counts['classes'], 'class')}" if "classes" in counts else ""
    return f"{phrases}, {patterns}, {_counted(counts['fillers'], 'filler')}{classes}"


def describe(summary: "Summary", output: Path) -> str:
    board, reverse, pruned = summary.board, summary.reverse, summary.pruned

    def against(used: int, available: int | None) -> str:
        return f"{used / 1024:,.0f} KB" + (
            f" of {available / 1024:,.0f} KB on {board.name}" if board and available else ""
        )

    lines = [
        f"Learnt {output} from {_counted(summary.pairs, 'pair')}.",
        f"  Rules      {_rules(vars(summary))}",
        f"  Sentences  {summary.sentences:,}",
        *([f"  Reverse    {_rules(reverse)}; {_counted(reverse['sentences'], 'sentence')}"] if reverse else []),
        f"  Flash      {against(summary.flash_bytes, board.free_flash if board else None)}",
        f"  RAM        {against(summary.ram_bytes, board.heap if board else None)}",
    ]
    if board and summary.flash_bytes > board.free_flash // 2:
        lines.append("It takes over half of the flash, so an update has to erase it first.")
    if pruned:
        lines.append(f"Pruned to fit: {_rules(vars(pruned))}; {_counted(pruned.sentences, 'sentence')} in all.")
        if pruned.pairs:
            lines += ["These pairs are now refused:", *(f"  {pair}" for pair in pruned.pairs)]
    if summary.unused:
        lines.append(f"Could not use {_counted(len(summary.unused), 'pair')}:")
        lines += [f"  {unused.origin}: {unused.reason}" for unused in summary.unused]
    if summary.mismatched:
        lines.append("The two sides of these do not seem to match, so they were left out. Listen, and correct them:")
        lines += [f"  {pair}" for pair in summary.mismatched]
    if summary.alike:
        lines.append(
            "These sound alike, so either may be refused. Reword one, or give both one target if they mean the same:"
        )
        lines += [f"  {one} and {other}" for one, other in summary.alike[:_MOST_ALIKE]]
        if len(summary.alike) > _MOST_ALIKE:
            lines.append(f"  and {len(summary.alike) - _MOST_ALIKE} more, less alike")
    return "\n".join(lines)


def learn_with_progress(pairs: Path, output: Path, board: str | None, **options: Any) -> None:
    """`options` are those of `teaching.learn`."""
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

        summary = teaching.learn(pairs, output, board=board, progress=show, **options)
    click.echo(describe(summary, output))


def _parsed_size(_: click.Context, __: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(\d{1,12}(?:\.\d+)?) *(?:([km])i?)?b?", text.strip().lower())):
        raise click.BadParameter("give a size such as 600KB or 1.5MB.")
    return int(float(match[1]) * _UNITS[match[2] or ""])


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
@click.option("--two-way", is_flag=True, help="Also learn the other direction, for the second button and --reverse.")
@click.option("--confirm", is_flag=True, help="Say back what was understood, and translate only after a tap.")
@click.option("--whole-phrases", is_flag=True, help="Never combine: allow only sentences that were recorded.")
@click.option(
    "--max-size",
    metavar="SIZE",
    callback=_parsed_size,
    help="The largest the file may be, such as 600KB or 1.5MB. The rules that add least are pruned.",
)
def learn(pairs: Path, output: Path, board: str, **options: Any) -> None:
    """Learn rules from PAIRS of recordings and pack them into a dictionary.

    PAIRS is a table with the columns source and target, a folder holding source/ and target/, or the work of
    SayMore, Lig-Aikuma, ELAN or Praat.
    """
    learn_with_progress(pairs, output, None if board == "none" else board, **options)
