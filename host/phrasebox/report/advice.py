"""What to record next."""

from phrasebox.origins import Origins
from phrasebox.report import pairs
from phrasebox.report.model import Advice, Drawn, Row

_ENOUGH_SENTENCES = 4  # of a pattern


def advice_for(origins: Origins, drawn: list[Drawn], heard_once: list[Row], examples: dict[int, Row]) -> list[Advice]:
    """The most pressing first. `examples` has a row for each pattern that is on the page."""

    def warned(*warnings: str) -> list[Row]:
        return [each.row for each in drawn if each.row.warning in warnings]

    phrases = [origins.parts[part].sources for part in origins.slots(0)[0]] if origins.phrases else []
    every = [
        Advice(
            "Pairs whose sides do not match", "Listen to both, and record the pair again.", warned(pairs.MISMATCHED)
        ),
        Advice(
            "Sources that the device does not recognise",
            "Record the source again, slowly and in quiet. If it is like another sentence, reword one.",
            warned(pairs.REFUSED, pairs.MISTAKEN),
        ),
        Advice(
            "Fillers heard only once", "Record another sentence with each, so that its cuts can be checked.", heard_once
        ),
        Advice(
            f"Patterns with under {_ENOUGH_SENTENCES} sentences",
            "Record more sentences like these, with other fillers.",
            [row for pattern, row in examples.items() if len(origins.patterns[pattern].recorded) < _ENOUGH_SENTENCES],
        ),
        Advice(
            "Whole phrases with one take",
            "Say the source again, to make it easier to recognise.",
            [drawn[takes[0].pair].row for takes in phrases if len(takes) == 1],
        ),
    ]
    return [advice for advice in every if advice.rows]
