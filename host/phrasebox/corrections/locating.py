"""Finding what a mark names among rules that may be numbered and cut differently. A doubt widens what is refused."""

from collections import defaultdict
from collections.abc import Iterator

from phrasebox.corrections.marks import Mark, Words
from phrasebox.origins import Origins, Stretch
from phrasebox.packing.bars import Bar

Spelling = tuple[int, ...]  # today's parts for one part of a mark, in the order that they are said
Placing = tuple[tuple[int, int | None], ...]  # slots, each with its filler, or None for any


class Locator:
    def __init__(self, origins: Origins) -> None:
        self._origins, self._fixed = origins, origins.fixed_parts()
        self._takes: dict[str, list[tuple[Stretch, int]]] = defaultdict(list)
        for number, part in enumerate(origins.parts):
            for stretch in map(origins.stretch, part.sources):
                self._takes[stretch.fingerprint].append((stretch, number))

    def bars(self, mark: Mark) -> set[Bar]:
        """The sentences that hold its parts."""
        spellings = [self._spellings(words, whole=mark.kind == "phrase") for words in mark.parts]
        return {bar for pattern in range(len(self._origins.patterns)) for bar in self._bars(pattern, mark, spellings)}

    def _spellings(self, words: Words, *, whole: bool) -> list[Spelling]:
        """The part that fills most of a take, with any others that lie inside each take that it fills."""
        found: dict[int, list[int]] = {}
        for take in words.takes:
            near = sorted((each, part) for each, part in self._takes[take.fingerprint] if take.overlap(each))
            if near:
                filled, main = max(near, key=lambda pair: (take.overlap(pair[0]), -pair[0].length))
                # Fixed words next to a filler may have crept in, and would tie it to one pattern.
                beside = [each for each in near if whole or each[1] not in self._fixed or each[1] == main]
                inside = [
                    part
                    for each, part in beside
                    if each is filled or 2 * take.overlap(each) > each.length > 2 * filled.overlap(each)
                ]
                found[main] = [part for part in found.get(main, inside) if part in inside]
        return [tuple(parts) for parts in found.values()]

    def _placings(self, pattern: int, spellings: list[Spelling], *, fixed: bool) -> list[Placing]:
        slots = self._origins.slots(pattern)

        def placed(spelling: Spelling) -> Iterator[Placing]:
            if not spelling:
                yield ()
                return
            for rest in placed(spelling[1:]):
                for slot, parts in enumerate(slots):
                    if spelling[0] in parts and all(self._may_precede(pattern, slot, later) for later, _ in rest):
                        yield ((slot, parts.index(spelling[0])), *rest)

        placings = [placing for spelling in spellings for placing in placed(spelling)]
        if fixed and not self._origins.is_phrases(pattern):
            # Fixed words that have become a part of several fillers are a part of all of that slot's.
            singles = [placing[0][0] for placing in placings if len(placing) == 1]
            placings += [((slot, None),) for slot in set(singles) if singles.count(slot) > 1]
        return placings

    def _may_precede(self, pattern: int, slot: int, later: int) -> bool:
        return slot < later if self._origins.patterns[pattern].ordered else slot != later

    def _bars(self, pattern: int, mark: Mark, spellings: list[list[Spelling]]) -> set[Bar]:
        ordered = self._origins.patterns[pattern].ordered
        ways: set[tuple[int, frozenset[tuple[int, int]]]] = {(0, frozenset())}  # the last slot, and the fillers so far
        before = None
        for words, each in zip(mark.parts, spellings, strict=True):
            placings = self._placings(pattern, each, fixed=words.fixed)
            step = int(words == before)  # neighbours may have merged into one slot, but not one word said twice
            ways = {
                (placing[-1][0], chosen | {(slot, filler) for slot, filler in placing if filler is not None})
                for last, chosen in ways
                for placing in placings
                if placing[0][0] >= last + step or not ordered
            }
            ways = {(last, chosen) for last, chosen in ways if len(dict(chosen)) == len(chosen)}
            before = words
        return {Bar.of(pattern, dict(chosen), self._origins.slots(pattern)) for _, chosen in ways}
