"""`phrasebox status`."""

import json
import textwrap
from typing import Any

import click

from phrasebox.cli._handheld import port_option


@click.command()
@port_option
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
def status(port: str | None, as_json: bool) -> None:
    """Show the handheld's firmware, dictionary and last error."""
    from phrasebox.device.connection import connect

    with connect(port) as connection:
        facts = connection.status() | {"port": connection.name}
    click.echo(json.dumps(facts, sort_keys=True) if as_json else _described(facts))


def _described(facts: dict[str, Any]) -> str:
    book = f"{facts['dictionary_bytes'] // 1024:,} KB, sha256 {facts['sha256']}"
    rows = {
        "board": f"{facts['board']} on {facts['port']}",
        "firmware": f"{facts['firmware']} on MicroPython {facts['micropython']}",
        "kernels": facts["kernels"] or "portable",
        "dictionary": book if facts["sha256"] else "none: send one with `phrasebox flash`",
        "free flash": f"{facts['free_flash'] // 1024:,} KB",
        "free heap": f"{facts['free_heap'] // 1024:,} KB",
        "volume": facts["volume"],
        "pins": " ".join(f"{name}={number}" for name, number in sorted(facts["pins"].items())),
        "last press": (facts["last_press"] or "none").replace("_", " "),
        "last error": textwrap.indent(facts["error"] or "none", " " * 12).lstrip(),
    }
    return "\n".join(f"{name:<12}{value}" for name, value in rows.items())
