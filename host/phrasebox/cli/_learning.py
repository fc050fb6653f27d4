"""What the commands that read pairs have in common."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasebox.hardware import DEFAULT_BOARD, board_names

if TYPE_CHECKING:
    from phrasebox.corpus.pair import Unused
    from phrasebox.learning.learner import Progress

_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def list_unused(unused: list[Unused]) -> list[str]:
    lines = [f"  {each.origin}: {each.reason}" for each in unused]
    return [f"Could not use {counted(len(unused), 'pair')}:", *lines] if unused else []


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Where there is no terminal, a line for each step."""
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("")

        def show(step: str, done: int, total: int) -> None:
            if bar.disable and step != bar.tasks[0].description:
                click.echo(f"{step}...", err=True)
            bar.update(task, description=step, completed=done, total=total)

        yield show


def _parsed_size(_: click.Context, __: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(\d{1,12}(?:\.\d+)?) *(?:([km])i?)?b?", text.strip().lower())):
        raise click.BadParameter("give a size such as 600KB or 1.5MB.")
    return int(float(match[1]) * _UNITS[match[2] or ""])


corrections_option = click.option(
    "--corrections",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    multiple=True,
    callback=lambda context, option, files: files or None,
    help="A file saved from a report, in place of any corrections*.json beside the pairs. It may be repeated.",
)
_RULE_OPTIONS = (
    click.option(
        "--board",
        type=click.Choice([*board_names(), "none"], case_sensitive=False),
        default=DEFAULT_BOARD,
        show_default=True,
        callback=lambda context, option, name: None if name == "none" else name,
        help="The board that it must fit; none lifts the limit.",
    ),
    click.option(
        "--method",
        type=click.Choice(["pooled", "pairwise"]),
        default="pooled",
        show_default=True,
        help="Ask all pairs at once, or two at a time as Murakami et al. did, which generalises less.",
    ),
    click.option("--whole-phrases", is_flag=True, help="Never combine: allow only sentences that were recorded."),
    click.option(
        "--max-size",
        metavar="SIZE",
        callback=_parsed_size,
        help="The largest the dictionary may be, such as 600KB or 1.5MB. The rules that add least are pruned.",
    ),
    corrections_option,
)


def rule_options(command: Callable[..., None]) -> Callable[..., None]:
    """Those that decide which sentences a dictionary can say."""
    for option in reversed(_RULE_OPTIONS):
        command = option(command)
    return command
