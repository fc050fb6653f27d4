"""Pairs to rules."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from phrasebox.corpus.pair import Pair, Recording, Unused
from phrasebox.learning import cutting, discovery
from phrasebox.learning.assembly import Assembler
from phrasebox.learning.calibration import calibrate
from phrasebox.learning.family import SOURCE, TARGET, classes
from phrasebox.learning.free import Word
from phrasebox.learning.free_assembly import free_patterns, source_takes
from phrasebox.learning.hearing import Heard, hear
from phrasebox.learning.listeners import Plan, listeners_of
from phrasebox.learning.models import Key, spans
from phrasebox.learning.network import Network
from phrasebox.learning.practice import GENTLE, THOROUGH
from phrasebox.learning.rules import Filler, Rules
from phrasebox.learning.vetting import vet
from phrasebox.parallel import spread

_VETTING_EVERY, _LEAST_VETTED, _MOST_VETTED = 6, 8, 100  # pairs
Progress = Callable[[str, int, int], None]  # a step, and how much of how much is done


def listen(
    network: Network, pairs: list[Pair], progress: Progress
) -> tuple[list[Pair], list[list[Heard]], list[Unused]]:
    """The pairs that hold speech, with the first take of each target before all further takes."""
    copies: dict[bytes, Recording] = {}  # a copy of a target file is that target
    pairs = [replace(pair, target=copies.setdefault(pair.target.samples.tobytes(), pair.target)) for pair in pairs]
    voices = [pair.target.samples for pair in pairs]
    jobs = [(pair.source, voices) for pair in pairs]
    jobs += [(target, []) for target in dict.fromkeys(pair.target for pair in pairs)]

    def listen_to(number: int) -> Heard:
        recording, babblers = jobs[number]
        return hear(network, recording.samples, np.random.default_rng(number), babblers)

    heard = []
    for each in spread(listen_to, range(len(jobs))):
        heard.append(each)
        progress("Listening", len(heard), len(jobs))
    targets = {target: each for (target, _), each in zip(jobs[len(pairs) :], heard[len(pairs) :], strict=True)}
    takes: dict[Recording, list[int]] = defaultdict(list)
    unused = []
    for number, pair in enumerate(pairs):
        if len(heard[number]) and len(targets[pair.target]):
            takes[pair.target].append(number)
        else:
            name = (pair.target if len(heard[number]) else pair.source).name
            unused.append(Unused(pair.origin, f'No speech was heard in "{name}". Record it again or leave it out.'))
    order = [numbers[0] for numbers in takes.values()] + [n for numbers in takes.values() for n in numbers[1:]]
    kept = [pairs[number] for number in order]
    return kept, [[heard[number] for number in order], [targets[pair.target] for pair in kept]], unused


def _spare_pairs(grammar: discovery.Grammar, pairs: int) -> list[int]:
    """Pairs to keep out of practice, whose parts are heard in others.

    There are none, and no practice, if patterns are few or the lesser part: whole phrases are better off without it.
    """
    if grammar.free:
        return sorted(grammar.free.sources)[::_VETTING_EVERY][:_MOST_VETTED]
    parts = {n: [family, *parse.fillers] for family in grammar.families for n, parse in family.parses.items()}
    takes = Counter(itertools.chain(*parts.values()))
    spare = []
    for pair in np.random.default_rng(0).permutation(sorted(parts)).tolist():
        if all(takes[part] > 2 for part in parts[pair]):
            takes.subtract(parts[pair])
            spare.append(pair)
    spare = spare[: min(len(parts) // _VETTING_EVERY, _MOST_VETTED)]
    return spare if len(spare) >= _LEAST_VETTED and len(parts) >= pairs / 2 else []


def learn_rules(network: Network, pairs: list[Pair], heard: list[list[Heard]], progress: Progress) -> Rules:
    targets = [pair.target for pair in pairs]
    first_of = {target: number for number, target in reversed(list(enumerate(targets)))}
    done = itertools.count(1)
    progress("Finding patterns", 0, discovery.STEPS)
    grammar = discovery.discover(
        heard,
        [first_of[target] for target in targets],
        lambda: progress("Finding patterns", next(done), discovery.STEPS),
        backwards=pairs[0].backwards,
    )
    progress("Tuning", 0, 1)
    unpractised = _spare_pairs(grammar, len(pairs))
    practice = {n: pair for n, pair in enumerate(pairs) if unpractised and n not in unpractised}
    rules, numbered = rules_of(network, grammar, targets, heard, practice)
    rules.mismatched = [pairs[pair] for pair in sorted(grammar.mismatched)]
    said = [(filler, pairs[pair]) for filler, pair in numbered]
    if unpractised:
        vet(rules, said, [pairs[pair] for pair in unpractised])
    else:
        calibrate(rules, said)
    return rules


def rules_of(
    network: Network,
    grammar: discovery.Grammar,
    targets: list[Recording],
    heard: list[list[Heard]],
    practice: dict[int, Pair] | None = None,
) -> tuple[Rules, list[tuple[Filler, int]]]:
    """The rules, and each of their fillers with each pair that says it."""
    takes: dict[Key, list[tuple[int, slice]]] = defaultdict(list)
    for key, pair, span in spans(grammar.families, SOURCE):
        takes[key].append((pair, span))
    explained = set(grammar.mismatched).union(*(family.parses for family in grammar.families))
    if grammar.free:
        takes.update(source_takes(grammar.free).items())
        explained.update(grammar.free.sources)
    phrases: dict[Recording, int] = {}
    for pair in sorted(set(range(len(targets))) - explained):
        takes[targets[pair]].append((pair, heard[SOURCE][pair].body()))
        phrases.setdefault(targets[pair], pair)

    columns: dict[Key, int] = {key: key.column for key in takes if isinstance(key, Word)}
    for column, slots in enumerate(classes(grammar.families), max(columns.values(), default=-1) + 1):
        columns.update((filler, column) for family, slot in slots for filler in family.heard(slot))
    plan = Plan(practice, columns, THOROUGH if grammar.free else GENTLE) if practice else None
    tuned, listeners = listeners_of(network, takes, heard[SOURCE], plan)
    for key, pair, span in spans(grammar.families, TARGET):
        if isinstance(key, int) and key in listeners:
            listeners[key].target_takes.append((pair, span))
    assembler = Assembler(grammar, listeners, targets, heard[TARGET])
    rules = Rules(
        tuned,
        [(listeners[target], cutting.whole(target, heard[TARGET][pair])) for target, pair in phrases.items()],
        [assembler.pattern(family) for family in grammar.families],
    )
    if grammar.free:
        rules.patterns += free_patterns(grammar.free, listeners, targets, heard[TARGET])
    return rules, [(listeners[key], pair) for key, each in takes.items() for pair, _ in each]
