"""The rules as the source language says them, so that the board can say back what it understood."""

from functools import cache

from phrasebox.corpus.pair import Pair
from phrasebox.learning import cutting
from phrasebox.learning.hearing import Heard
from phrasebox.learning.rules import Filler, Pattern, Piece, Rules, Saying


def echoes_of(rules: Rules, pairs: list[Pair], sources: list[Heard]) -> list[Pattern]:
    """One for each of `all_patterns`, with the same slots."""
    first_takes = {pair.target: number for number, pair in reversed(list(enumerate(pairs)))}

    def whole(translation: Piece) -> Piece:
        number = first_takes[translation.recording]
        return cutting.whole(pairs[number].source, sources[number])

    @cache
    def part(filler: Filler) -> Piece | None:
        """The take of middling length, which is the least likely to be badly cut."""
        if not filler.chains:  # an optional slot, left empty
            return None
        takes = sorted(filler.takes, key=lambda take: take[1].stop - take[1].start)
        number, span = takes[len(takes) // 2]
        return cutting.part(pairs[number].source, sources[number], span)

    def saying(pattern: Pattern, slot: int) -> Saying:
        """Fixed words that always lead to one optional slot, as "with" does, are left out with it."""
        forms = [part(filler) for filler in pattern.slots[slot].fillers]
        ends = {link.end for link in pattern.links if link.slot == slot}
        following = {link.slot for link in pattern.links if link.start in ends}
        if len(forms) == len(following) == 1:
            fillers = pattern.slots[led := following.pop()].fillers
            if not fillers[0].chains:
                return Saying(led, [forms[0] if filler.chains else None for filler in fillers])
        return Saying(slot, forms)

    echoes = [
        Pattern(
            pattern.slots,
            [saying(pattern, slot) for slot in dict.fromkeys(link.slot for link in pattern.links)],
            {digits: whole(piece) for digits, piece in pattern.wholes.items()},
        )
        for pattern in rules.patterns
    ]
    if rules.phrases:
        echoes.insert(0, Pattern(rules.all_patterns[0].slots, [Saying(0, [whole(each) for _, each in rules.phrases])]))
    return echoes
