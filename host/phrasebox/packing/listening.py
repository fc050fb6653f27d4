"""The sections that the board listens with: the encoder and the rules as a network of states."""

import math

import numpy as np

from phrasebox.errors import PhraseboxError
from phrasebox.learning.rules import SENTENCE_LIMIT, Filler, FillerClass, Pattern, Rules, Sound
from phrasebox.packing.coarsening import coarsened
from phrasebox.packing.codebook import quantise_states
from phrasebox.packing.container import Sections, words
from phrasebox.packing.frontend import frontend_tables
from phrasecore import dictionary, refusal
from phrasecore.kernels import search

SURVIVORS = 224
_MOST_SPARE = 200  # survivors beyond one for each chain; more would cost a large phrasebook its states
# `python -m training.refusal` fits the weights; docs/encoder.md has the data.
USUAL_SETTINGS = {
    search.BEAM: 2000,
    search.SILENCE_COST: 150,
    search.UNHEARD_COST: 70,
    refusal.COST_WEIGHT: 60,
    refusal.EXPECTED_WEIGHT: 26,
    refusal.MISFIT_WEIGHT: 150,
    refusal.MARGIN_WEIGHT: 142,
    refusal.BREVITY_WEIGHT: 141,
    refusal.STRAY_WEIGHT: 121,
    refusal.QUIET_WEIGHT: 18,  # chosen, like the limits, and not fitted
    refusal.MOST_MISFIT: 550,
    refusal.LEAST_MARGIN: 110,
    refusal.MOST_STRAY: 380,
}


def place_values(pattern: Pattern) -> list[int]:
    """A sentence's number has a digit for each slot, whose base is the size of its class."""
    return [math.prod(len(slot.fillers) for slot in pattern.slots[:place]) for place in range(len(pattern.slots))]


def chain_owners(rules: Rules) -> dict[FillerClass, list[Filler]]:
    """The classes in the dictionary's order, each with the filler of each of its chains."""
    slots = (slot for pattern in rules.all_patterns for slot in pattern.slots)
    return {slot: [filler for filler in slot.fillers for _ in filler.chains] for slot in slots}


def listening_sections(rules: Rules, coarsening: float = 0) -> Sections:
    """`coarsening` is the share of each chain's states to merge away."""
    patterns = rules.all_patterns
    sounds: list[Sound] = []
    chains: list[tuple[int, int]] = []
    chains_of = {}
    state_count = 0
    for slot in chain_owners(rules):
        first = len(chains)
        for number, filler in enumerate(slot.fillers):
            for chain in filler.chains:
                chains.append((state_count, number))
                sounds.append(coarsened(chain, coarsening))
                state_count += len(sounds[-1].states)
        chains_of[slot] = (first, len(chains))
    codebook, coded = quantise_states(np.concatenate([sound.states for sound in sounds]))
    coded[np.cumsum([len(sound.states) for sound in sounds]) - 1, 0] += search.LAST_STATE
    coded[np.concatenate([sound.loud for sound in sounds]), 1] += search.LOUD_STATE

    # Patterns that begin alike share their nodes, as in a trie, but each ends in a node of its own.
    starts = ((), *(link.start for pattern in patterns for link in pattern.links))
    nodes = {name: number for number, name in enumerate(dict.fromkeys(starts))}
    slots: dict[tuple[int, ...], None] = {}
    endings = []
    sayings = 0
    for end, pattern in enumerate(patterns, len(nodes)):
        values = place_values(pattern)
        for start, reached, place in pattern.links:
            record = nodes[start], nodes.get(reached, end), *chains_of[pattern.slots[place]], values[place]
            slots[record] = None
        endings.append((end, sayings, sayings + len(pattern.sayings)))
        sayings += len(pattern.sayings)

    sentences = max(pattern.sentences for pattern in patterns)
    if len(slots) > search.MOST_SLOTS or state_count >> search.STATE_BITS or sentences >= SENTENCE_LIMIT:
        raise PhraseboxError("These pairs make more rules than one dictionary can hold. Split the phrasebook in two.")
    survivors = max(SURVIVORS, len(chains) + min(len(chains) // 2, _MOST_SPARE), len(slots) * 3)
    entries = sum(end - first for _, _, first, end, _ in slots)
    cells = survivors * 3 // 2 + entries  # survivors lie in runs, and only the last of a run adds a cell
    settings = {
        **USUAL_SETTINGS,
        **rules.settings,
        search.NODES: len(nodes) + len(patterns),
        search.SLOT_COUNT: len(slots),
        search.CAPACITY: len(nodes) + len(patterns) + cells,
        search.SURVIVORS: survivors,
        search.FIRST_END: len(nodes),
        refusal.MOST_DOUBT: rules.most_doubt,
    }
    return {
        dictionary.FRONT_END: frontend_tables(),
        dictionary.ENCODER: rules.network.section(),
        dictionary.CODEBOOK: codebook.tobytes(),
        dictionary.SETTINGS: words(settings.get(index, 0) for index in range(search.SETTING_COUNT)),
        dictionary.STATES: coded.tobytes(),
        dictionary.CHAINS: words(chains),
        dictionary.SLOTS: words(slots),
        dictionary.PATTERNS: words(endings),
    }
