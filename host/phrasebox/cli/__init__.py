"""The `phrasebox` command. Each subcommand is a module here that imports heavy libraries only when it runs."""

import importlib
import io
import sys

import click

from phrasebox.errors import PhraseboxError

COMMANDS = (
    "demo",
    "record",
    "learn",
    "report",
    "evaluate",
    "inspect",
    "compare",
    "translate",
    "bench",
    "install",
    "flash",
    "status",
    "simulate",
)


class _Failure(click.ClickException):
    exit_code = 2  # 1 means that speech was refused


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except PhraseboxError as error:
            raise _Failure(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="phrasebox")
def main() -> None:
    """Translate speech to speech, offline and with no text, by rules learnt from recordings."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows cannot take every label's letters
