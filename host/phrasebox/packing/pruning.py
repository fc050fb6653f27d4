"""Giving up the rules that add least: those that translate the fewest recorded sentences for their bytes."""

from collections import Counter, defaultdict

from phrasebox.packing.script import Rule, Script
from phrasebox.packing.speech import LEAST_KILOHERTZ, coded_bytes


def prune(scripts: list[Script], excess: int) -> None:
    """Free that many bytes of speech at the lowest rate, or all there are."""
    uses = [(script, needs, piece) for script in scripts for needs, piece in script.needed()]
    sizes = {piece: coded_bytes(piece, LEAST_KILOHERTZ) for _, _, piece in uses}
    recorded = [(script, needs) for script in scripts for needs, _ in script.recorded()]
    users = Counter(piece for _, _, piece in uses)
    while uses and sum(size for piece, size in sizes.items() if piece not in users) < excess:
        costs: dict[tuple[Script, Rule], float] = defaultdict(float)
        for script, needs, piece in uses:
            for rule in sorted(needs, key=lambda rule: isinstance(rule, int)):  # so that ties fall the same each time
                costs[script, rule] += sizes[piece] / users[piece]
        worths = Counter((script, rule) for script, needs in recorded for rule in needs)
        script, rule = min(costs, key=lambda each: (worths[each] / costs[each], -costs[each]))
        script.prune(rule)
        uses = [use for use in uses if use[1].isdisjoint(use[0].pruned)]
        recorded = [(script, needs) for script, needs in recorded if needs.isdisjoint(script.pruned)]
        users = Counter(piece for _, _, piece in uses)
