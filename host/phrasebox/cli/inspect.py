"""`phrasebox inspect`."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from phrasebox.contents import Contents, Fit


@click.command()
@click.argument("book", type=click.Path(path_type=Path, readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with each section's size too.")
def inspect(book: Path, as_json: bool) -> None:
    """Check a dictionary, and show its rules and the boards it fits."""
    from phrasebox.contents import DictionaryFile

    contents = DictionaryFile(book).contents()
    click.echo(json.dumps(asdict(contents)) if as_json else _report(click.format_filename(book), contents))


def _kinds(rules: dict[str, int]) -> str:
    return ", ".join(f"{kind} {count:,}" for kind, count in rules.items() if kind != "sentences")


def _report(name: str, contents: Contents) -> str:
    reverse = contents.reverse_rules
    lines = [
        f"{name}: format {contents.version}, checksum correct",
        f"Rules      {_kinds(contents.rules)}",
        f"Sentences  {contents.rules['sentences']:,}",
        *([f"Reverse    {_kinds(reverse)}, sentences {reverse['sentences']:,}"] if reverse else []),
        *(["Confirms   says back what it understood, and translates after a tap"] if contents.confirms else []),
        f"Speech     {contents.speech_seconds:,.1f} s at {contents.speech_hertz // 1000} kHz: "
        f"pieces {contents.pieces:,}, recordings {contents.recordings:,}",
        "",
        f"{'Board':<10} {'Flash, KB':>16} {'RAM, KB':>14}",
    ]
    for board, fit in contents.boards.items():
        flash, ram = _share(contents.flash_bytes, fit.free_flash), _share(contents.ram_bytes, fit.heap)
        lines.append(f"{board:<10} {flash:>16} {ram:>14}  {_verdict(fit)}")
    return "\n".join(lines)


def _share(needed: int, free: int) -> str:
    return f"{math.ceil(needed / 1024):,} of {math.ceil(free / 1024):,}"


def _verdict(fit: Fit) -> str:
    return "fits" if fit.atomic_update else "fits, with no room for an atomic update" if fit.fits else "does not fit"
