"""`phrasebox evaluate`."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phrasebox.cli._learning import counted, list_unused, progress_bar, rule_options

if TYPE_CHECKING:
    from phrasebox.evaluation.trials import Evaluation

_GROUPS = {True: "another take was learnt", False: "never heard whole"}
_CAVEATS = """\
With no text, an answer is judged by how it sounds beside the held-back translation, which can miss a faint difference.
A phrase that was recorded only once, and follows no pattern, can only be refused. The noise is simulated, and
these recordings share a voice and a room with those that were learnt, so expect more refusals in use."""


@click.command()
@click.argument("pairs", type=click.Path(path_type=Path))
@click.option(
    "--rounds", default=1, metavar="N", show_default=True, help="Each holds back another fifth; 5 tries every pair."
)
@click.option(
    "--out-dir", type=click.Path(path_type=Path), help="A new folder for the wrong and unsure answers, to listen to."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every trial.")
@rule_options
def evaluate(pairs: Path, out_dir: Path | None, as_json: bool, **options: Any) -> None:
    """Count the right, wrong and refused answers to held-back PAIRS.

    It learns from the rest. Each held-back source is played in quiet and in noise. No dictionary is kept.
    """
    from phrasebox.evaluation import trials

    if out_dir:
        trials.check_empty(out_dir)
    with progress_bar() as progress:
        evaluation = trials.evaluate(pairs, progress=progress, **options)
    click.echo(_as_json(evaluation) if as_json else _described(evaluation, out_dir))
    if out_dir and evaluation.doubtful:
        evaluation.save_doubtful(out_dir)


def _as_json(evaluation: Evaluation) -> str:
    from phrasebox.evaluation.trials import SETTINGS

    trials = [
        {
            "pair": trial.pair.origin,
            "setting": trial.setting,
            "taught": trial.taught,
            "verdict": trial.verdict,
            "pieces": [asdict(piece) for piece in trial.translation.pieces],
        }
        for trial in evaluation.trials
    ]
    counts = {setting: evaluation.counts(setting) for setting in SETTINGS}
    unused = [asdict(each) for each in evaluation.unused]
    return json.dumps({"pairs": evaluation.pairs, **counts, "trials": trials, "unused": unused})


def _described(evaluation: Evaluation, out_dir: Path | None) -> str:
    from phrasebox.evaluation.trials import SETTINGS

    def row(name: str, cells: list[Any]) -> str:
        return f"{name:<26}" + "".join(f"{cell:>9}" for cell in cells)

    lines = [
        f"Held back {len(evaluation.trials) // len(SETTINGS):,} of {counted(evaluation.pairs, 'pair')}.",
        row("", [verdict.capitalize() for verdict in evaluation.counts("quiet")]),
    ]
    groups = {trial.taught for trial in evaluation.trials}
    for setting in SETTINGS:
        lines.append(row(f"In {setting}", list(evaluation.counts(setting).values())))
        for taught, name in _GROUPS.items() if len(groups) > 1 else ():
            lines.append(row(f"  {name}", list(evaluation.counts(setting, taught=taught).values())))
    bounds = (f"{math.ceil(100 * evaluation.most_wrong(setting))}% in {setting}" for setting in SETTINGS)
    lines += ["", f"From this many trials, wrong answers could be as common as {' and '.join(bounds)}.", _CAVEATS]
    if doubtful := evaluation.doubtful:
        where = f"in {click.format_filename(out_dir)}" if out_dir else "by running this again with --out-dir"
        lines += ["", f"Listen to these, {where}:"]
        lines += [f"{n:>3}  {each.verdict} in {each.setting}: {each.pair}" for n, each in enumerate(doubtful, 1)]
    return "\n".join(lines + list_unused(evaluation.unused))
