"""`phrasebox learn`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phrasebox.cli._learning import counted, list_unused, progress_bar, rule_options

if TYPE_CHECKING:
    from phrasebox.teaching import Summary

_MOST_ALIKE = 10


def _rules(counts: dict[str, int]) -> str:
    phrases, patterns = counted(counts["phrases"], "whole phrase"), counted(counts["patterns"], "pattern")
    classes = f" in {counted(counts['classes'], 'class')}" if "classes" in counts else ""
    return f"{phrases}, {patterns}, {counted(counts['fillers'], 'filler')}{classes}"


def describe(summary: Summary, output: Path) -> str:
    board, reverse, pruned = summary.board, summary.reverse, summary.pruned

    def against(used: int, available: int | None) -> str:
        return f"{used / 1024:,.0f} KB" + (
            f" of {available / 1024:,.0f} KB on {board.name}" if board and available else ""
        )

    lines = [
        f"Learnt {output} from {counted(summary.pairs, 'pair')}.",
        f"  Rules      {_rules(vars(summary))}",
        f"  Sentences  {summary.sentences:,}",
        *([f"  Reverse    {_rules(reverse)}; {counted(reverse['sentences'], 'sentence')}"] if reverse else []),
        f"  Flash      {against(summary.flash_bytes, board.free_flash if board else None)}",
        f"  RAM        {against(summary.ram_bytes, board.heap if board else None)}",
    ]
    if board and summary.flash_bytes > board.free_flash // 2:
        lines.append("It takes over half of the flash, so an update has to erase it first.")
    if summary.coarsening:
        lines.append(
            f"To fit in RAM, it listens with {summary.coarsening:.0%} fewer states, so more may be refused. "
            "A smaller phrasebook avoids that."
        )
    if corrected := summary.corrected:
        files = " and ".join(map(click.format_filename, corrected.files))
        lines.append(
            f"Applied {files}: {counted(corrected.marks, 'mark')}, {counted(corrected.sentences, 'sentence')} refused."
        )
        if corrected.lost:
            lines.append("These marks no longer apply, since their recordings are gone. Review the new dictionary:")
            lines += [f"  {mark}" for mark in corrected.lost]
    if summary.lifted:
        lines.append(
            f"The old dictionary had {counted(summary.lifted, 'mark')} that no corrections file has, so what was "
            "marked is allowed again. If that is a mistake, put the file beside the pairs and learn again."
        )
    if pruned:
        lines.append(f"Pruned to fit: {_rules(vars(pruned))}; {counted(pruned.sentences, 'sentence')} in all.")
        if pruned.pairs:
            lines += ["These pairs are now refused:", *(f"  {pair}" for pair in pruned.pairs)]
    lines += list_unused(summary.unused)
    if summary.mismatched:
        lines.append("The two sides of these do not seem to match, so they were left out. Listen, and correct them:")
        lines += [f"  {pair}" for pair in summary.mismatched]
    if summary.alike:
        lines.append(
            "These, or a word of each, sound alike and may be refused. Reword one, or give both one target if they "
            "mean the same:"
        )
        lines += [f"  {one} and {other}" for one, other in summary.alike[:_MOST_ALIKE]]
        if len(summary.alike) > _MOST_ALIKE:
            lines.append(f"  and {len(summary.alike) - _MOST_ALIKE} more, less alike")
    return "\n".join(lines)


def learn_with_progress(pairs: Path, output: Path, board: str | None, **options: Any) -> None:
    """`options` are those of `teaching.learn`."""
    from phrasebox import teaching

    with progress_bar() as progress:
        summary = teaching.learn(pairs, output, board=board, progress=progress, **options)
    click.echo(describe(summary, output))


@click.command()
@click.argument("pairs", type=click.Path(path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The dictionary to write.")
@rule_options
@click.option("--two-way", is_flag=True, help="Also learn the other direction, for the second button and --reverse.")
@click.option("--confirm", is_flag=True, help="Say back what was understood, and translate only after a tap.")
def learn(pairs: Path, output: Path, **options: Any) -> None:
    """Learn a dictionary of rules from PAIRS of recordings.

    PAIRS is a table with the columns source and target, a folder holding source/ and target/, or the work of
    SayMore, Lig-Aikuma, ELAN or Praat.
    """
    learn_with_progress(pairs, output, **options)
    names = shlex.join(map(click.format_filename, (pairs, output)))
    click.echo(f"Listen to its rules before relying on them: phrasebox report {names}", err=True)
