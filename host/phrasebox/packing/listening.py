"""The sections that the board listens with: the encoder and the rules as a network of states."""

import math

import numpy as np

from phrasebox.learning.rules import Pattern, Rules
from phrasebox.packing.codebook import quantise_states
from phrasebox.packing.container import Sections, words
from phrasebox.packing.frontend import frontend_tables
from phrasecore import decoder, dictionary
from phrasecore.kernels import search

SURVIVORS = 320
MOST_ENTRIES = 1024  # chains that can be entered in one frame


def place_values(pattern: Pattern) -> list[int]:
    """A sentence's number has a digit for each slot, whose base is the size of its class."""
    return [math.prod(len(slot.fillers) for slot in pattern.slots[:place]) for place in range(len(pattern.slots))]


def listening_sections(rules: Rules) -> Sections:
    patterns = rules.all_patterns()
    states: list[np.ndarray] = []
    chains: list[tuple[int, int]] = []
    chains_of = {}
    state_count = 0
    for slot in dict.fromkeys(slot for pattern in patterns for slot in pattern.slots):
        first = len(chains)
        for number, filler in enumerate(slot.fillers):
            for chain in filler.chains:
                chains.append((state_count, number))
                states.append(chain)
                state_count += len(chain)
        chains_of[slot] = (first, len(chains))
    codebook, coded = quantise_states(np.concatenate(states))
    coded[np.cumsum([len(chain) for chain in states]) - 1, 0] += search.LAST_STATE

    # Patterns that begin alike share their nodes, as in a trie.
    nodes: dict[tuple, int] = {(): 0}
    slots, endings = [], []
    sayings = 0
    for pattern in patterns:
        for place, value in enumerate(place_values(pattern)):
            path = tuple(pattern.slots[: place + 1])
            if path not in nodes:
                nodes[path] = len(nodes)
                slots.append((nodes[path[:-1]], nodes[path], *chains_of[path[-1]], value))
        endings.append((nodes[tuple(pattern.slots)], sayings, sayings + len(pattern.sayings)))
        sayings += len(pattern.sayings)

    thresholds = rules.thresholds
    survivors = min(max(SURVIVORS, len(chains)), MOST_ENTRIES)
    entries = min(sum(end - first for _, _, first, end, _ in slots), MOST_ENTRIES)
    settings = {
        search.NODES: len(nodes),
        search.SLOT_COUNT: len(slots),
        search.CAPACITY: len(nodes) + 2 * survivors + entries,
        search.SURVIVORS: survivors,
        search.BEAM: thresholds.beam,
        search.PAUSE_COST: thresholds.pause_cost,
        search.SILENCE_COST: thresholds.silence_cost,
        search.ALLOWANCE: thresholds.allowance,
        search.FREE_SHARE: thresholds.free_share,
        search.STRAY_DEPTH: thresholds.stray_depth,
        decoder.MOST_STRAY: thresholds.most_stray,
        decoder.MOST_EXCESS: thresholds.most_excess,
        decoder.MOST_MISFIT: thresholds.most_misfit,
        decoder.LEAST_MARGIN: thresholds.least_margin,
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
