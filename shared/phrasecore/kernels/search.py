"""One frame of the beam search.

A token is the best path into a cell, in seven words. Their buffer starts with one token for each node of the
network, where paths pass between parts, and goes on with the live cells in order of their keys. In each frame the
surviving cells move up to the capacity and the nodes past it, so that their successors can be written from the start.

A frame costs 252 x (1 - cosine), times its weight: how surely it is speech, and how loud beside the loudest so far.
"""

import micropython
from micropython import const

# A token.
TOKEN = const(7)
KEY = const(0)  # slot << STATE_BITS | state; at a node, the frame in which the path arrived
SCORE = const(1)  # the path's cost
SENTENCE = const(2)  # its fillers so far, as one number
MARGIN = const(3)  # how much more the best path here with other fillers costs
MISFIT = const(4)  # its worst run of cost above 3/4 of the nearest codewords' << 16 | the current run
PAST = const(5)  # the frame after it entered its first loud state, that in which it left the first node, its worst part
PART = const(6)  # since the last node: its frames' weight in 16ths << _PART_BITS | their cost
_LOUD_AT = const(18)
BEGAN_AT = const(8)
BEGAN_MASK = const(0x3FF)
WORST_PART = const(0xFF)  # the highest mean cost of a chain that it passed
_PART_BITS = const(17)
_PART_COST = const(0x1FFFF)
_PART_PRIOR = const(32)  # weight added to each, so that a frame or two cannot condemn a sentence
STATE_BITS = const(20)
NEVER = const(0x3FFFFFF)

# A slot: one step of a pattern, which any chain of a class can fill.
SLOT = const(5)
MOST_SLOTS = const(1023)  # the next one's keys would meet the mark for the end of the cells
_FROM = const(0)
_TO = const(1)
_FIRST_CHAIN = const(2)
_END_CHAIN = const(3)
_PLACE_VALUE = const(4)

# A state is four bytes, each a code in one stage of the codebook.
STAGES = const(4)
CODES = const(128)
LAST_STATE = const(128)  # added to the first code
LOUD_STATE = const(128)  # added to the second

# The search's variables, which start as the dictionary's settings.
NODES = const(0)
SLOT_COUNT = const(1)
CAPACITY = const(2)  # the most live tokens, with the nodes'
SURVIVORS = const(3)
FIRST_END = const(4)  # the nodes from here on each end a pattern
BEAM = const(5)
SILENCE_COST = const(6)  # of a frame before or after the sentence
UNHEARD_COST = const(7)  # of entering a loud state in silence
SETTING_COUNT = const(23)  # the rest are `phrasecore.refusal`'s
LIVE = const(23)  # tokens, with the nodes'
LIMIT = const(24)  # tokens that cost more go no further
FRAME = const(25)
PEAK = const(26)  # the level that has full weight
WEIGHT = const(27)  # this frame's, in 256ths
NEAREST = const(28)  # the cost of the codeword nearest to this frame
_SURVIVORS_AT = const(29)  # the word at which the first was set aside
VARIABLES = const(30)

# The trail has these bytes for each frame.
TRAIL = const(4)
WAS_SPEECH = const(0)  # in 256ths
WAS_WEIGHT = const(1)
WAS_NEAREST = const(2)
WAS_LEVEL = const(3)  # in steps of 0.75 dB; 0 is digital silence

# What `review` finds.
SPOKEN = const(0)  # frames of speech in all, in 256ths
WEIGHED = const(1)  # the sentence's frames, by weight
EXPECTED = const(2)  # what the nearest codewords would have cost for them
WAITED = const(3)  # the cost of the frames outside it
CLEARANCE = const(4)  # levels from the background up to the peak
STRAY = const(5)  # the longest run of speech outside it, in 256ths of a frame
FINDINGS = const(6)

_SUM_ZERO = const(1 << 24)
_SAME = const(16129)  # the product of a vector with itself
_BINS = const(64)
_AUDIBLE = const(64)  # the weight from which a frame can pass for a loud state
_FALL = const(11)  # steps of depth in 16 levels, so that weight halves with each 17.5 dB
_PEAK_HEADROOM = const(3)  # levels, so that a rising peak does not discount every frame
_LEAST_NEAREST = const(72)  # a small phrasebook has a codeword for each state, and would allow too little
_MOST_CLEARANCE = const(54)


@micropython.viper
def weigh(vector: ptr16, width: int, products: ptr32, search: ptr32, trail: ptr8) -> int:
    """Weigh this frame and add it to the trail. Returns what earlier weights are now worth, in 256ths."""
    at = search[FRAME] * TRAIL
    speech = (vector[width] ^ 0x8000) - 0x8000
    if speech < 0:
        speech = 0
    level = trail[at + WAS_LEVEL]
    held = level  # a click lasts two frames at most
    for later in range(1, 3):
        if trail[at + later * TRAIL + WAS_LEVEL] < held:
            held = trail[at + later * TRAIL + WAS_LEVEL]
    rise = 0
    if speech > 128 and held > search[PEAK]:
        rise = held + _PEAK_HEADROOM - search[PEAK]
        search[PEAK] += rise
    # Weight halves with each 16 steps of depth.
    depth = ((search[PEAK] - level) * _FALL) >> 4 if search[PEAK] > level else 0
    weight = (speech * (256 - 8 * (depth & 15))) >> (8 + (depth >> 4))
    best = 0
    for code in range(CODES):
        if products[code] > best:
            best = products[code]
    nearest = (_SAME + _SUM_ZERO - best) >> 6
    nearest = _LEAST_NEAREST if nearest < _LEAST_NEAREST else 255 if nearest > 255 else nearest
    search[WEIGHT] = weight
    search[NEAREST] = nearest
    trail[at + WAS_SPEECH] = speech
    trail[at + WAS_WEIGHT] = weight
    trail[at + WAS_NEAREST] = nearest
    rise = (rise * _FALL + 8) >> 4
    return (256 - 8 * (rise & 15)) >> (rise >> 4)


@micropython.viper
def discount(tokens: ptr32, search: ptr32, trail: ptr8, worth: int):
    """A louder peak makes all before it count for less, but not for a path that took it for loud speech."""
    for frame in range(search[FRAME]):
        trail[frame * TRAIL + WAS_WEIGHT] = (trail[frame * TRAIL + WAS_WEIGHT] * worth + 128) >> 8
    kept = 5 * 256 * worth // (4 * worth + 256)  # of the mean cost of a part of usual weight
    for number in range(search[LIVE]):
        token = number * TOKEN
        if tokens[token + SCORE] == NEVER:
            continue
        loud = tokens[token + PAST] >> _LOUD_AT
        if loud == 0 or trail[(loud - 1) * TRAIL + WAS_WEIGHT] >= _AUDIBLE:
            tokens[token + SCORE] = (tokens[token + SCORE] * worth) >> 8
            misfit = tokens[token + MISFIT]
            tokens[token + MISFIT] = (((misfit >> 16) * worth) >> 8) << 16 | ((misfit & 0xFFFF) * worth) >> 8
            part = tokens[token + PART]
            cost = ((part & _PART_COST) * worth) >> 8
            tokens[token + PART] = (((part >> _PART_BITS) * worth) >> 8) << _PART_BITS | cost
            worst = tokens[token + PAST] & WORST_PART
            tokens[token + PAST] -= worst - ((worst * kept) >> 8)
            if tokens[token + MARGIN] < NEVER >> 4:
                tokens[token + MARGIN] = (tokens[token + MARGIN] * worth) >> 8


@micropython.viper
def set_aside(tokens: ptr32, search: ptr32):
    """Move the nodes and the surviving cells to the end of the buffer."""
    limit = search[LIMIT]
    first_cell = search[NODES] * TOKEN
    cell = search[LIVE] * TOKEN
    place = search[CAPACITY] * TOKEN
    for word in range(first_cell):
        tokens[place + word] = tokens[word]
    while cell != first_cell:
        cell -= TOKEN
        if tokens[cell + SCORE] <= limit:
            place -= TOKEN
            for word in range(TOKEN):
                tokens[place + word] = tokens[cell + word]
    search[_SURVIVORS_AT] = place


@micropython.viper
def advance(tokens: ptr32, slots: ptr32, chains: ptr32, states: ptr8, products: ptr32, search: ptr32):
    """Extend each surviving path by a frame: it waits, stays in its state, moves on, or enters a chain."""
    frame = search[FRAME]
    weight = search[WEIGHT]
    limit = search[LIMIT]
    allowed = (weight * search[NEAREST] * 3) >> 10
    unheard = ((_AUDIBLE - weight) * search[UNHEARD_COST]) >> 6 if weight < _AUDIBLE else 0
    step = ((weight + 8) >> 4) << _PART_BITS
    first_cell = search[NODES] * TOKEN
    old_nodes = search[CAPACITY] * TOKEN

    # Paths wait only before and after a sentence, so nothing can slip in between its parts.
    for number in range(search[NODES]):
        node = number * TOKEN
        tokens[node + SCORE] = NEVER
        if tokens[old_nodes + node + SCORE] < NEVER and (number == 0 or number >= search[FIRST_END]):
            for word in range(TOKEN):
                tokens[node + word] = tokens[old_nodes + node + word]
            tokens[node + SCORE] += (weight * search[SILENCE_COST]) >> 8
    tokens[PAST] = (frame + 1) << BEGAN_AT

    cell = search[_SURVIVORS_AT]
    out = first_cell
    for number in range(search[SLOT_COUNT]):
        slot = number * SLOT
        base = number << STATE_BITS
        node = old_nodes + slots[slot + _FROM] * TOKEN
        end_chain = slots[slot + _END_CHAIN]
        chain = end_chain
        if tokens[node + SCORE] <= limit and (node != old_nodes or weight):
            chain = slots[slot + _FIRST_CHAIN]
        moving = 0
        source = 0
        key = 0
        # Candidates come out in order of key, so two for one cell are always neighbours.
        while True:
            staying = 0
            added = 0
            if moving:
                moving = 0
                key += 1
            else:
                key = tokens[cell + KEY] if cell < old_nodes else 0x3FFFFFFF
                if chain < end_chain and base + chains[2 * chain] <= key:
                    source = node
                    key = base + chains[2 * chain]
                    added = chains[2 * chain + 1] * slots[slot + _PLACE_VALUE]
                    chain += 1
                elif key >> STATE_BITS == number:
                    source = cell
                    cell += TOKEN
                    staying = 1
                else:
                    break

            state = (key - base) << 2
            last = states[state] & LAST_STATE
            loud = states[state + 1] & LOUD_STATE
            product = products[states[state] - last] + products[CODES + states[state + 1] - loud]
            product += products[2 * CODES + states[state + 2]] + products[3 * CODES + states[state + 3]]
            cost = (_SAME + STAGES * _SUM_ZERO - product) >> 6
            cost = (weight * cost) >> 8 if cost > 0 else 0
            past = tokens[source + PAST]
            if staying:
                moving = last ^ LAST_STATE
            elif loud:
                cost += unheard
                if past >> _LOUD_AT == 0:
                    past |= (frame + 1) << _LOUD_AT
            score = tokens[source + SCORE] + cost
            sentence = tokens[source + SENTENCE] + added
            run = (tokens[source + MISFIT] & 0xFFFF) + cost - allowed
            run = 0 if run < 0 else 0x3FFF if run > 0x3FFF else run
            worst = tokens[source + MISFIT] >> 16

            if out == first_cell or tokens[out - TOKEN + KEY] != key:
                if out + TOKEN >= cell:  # the buffer is full up to the cell last read
                    continue
                tokens[out + KEY] = key
                tokens[out + SCORE] = NEVER
                out += TOKEN
            into = out - TOKEN
            while True:
                lead = tokens[into + SCORE] - score
                differs = tokens[into + SENTENCE] != sentence
                if lead > 0:
                    margin = lead if differs else lead + tokens[into + MARGIN]
                    if tokens[into + SCORE] == NEVER or tokens[source + MARGIN] < margin:
                        margin = tokens[source + MARGIN]
                    tokens[into + SCORE] = score
                    tokens[into + SENTENCE] = sentence
                    tokens[into + MARGIN] = margin
                    tokens[into + MISFIT] = (run if run > worst else worst) << 16 | run
                    tokens[into + PAST] = past
                    tokens[into + PART] = tokens[source + PART] + step + cost
                    if into < first_cell:
                        tokens[into + KEY] = frame
                else:
                    margin = 0 - lead if differs else tokens[source + MARGIN] - lead
                    if margin < tokens[into + MARGIN]:
                        tokens[into + MARGIN] = margin
                if not last:
                    break
                last = 0
                into = slots[slot + _TO] * TOKEN  # the end of a chain also arrives at the next node

    for number in range(search[NODES]):
        node = number * TOKEN
        part = tokens[node + PART]
        if part:
            mean = ((part & _PART_COST) << 4) // ((part >> _PART_BITS) + _PART_PRIOR)
            mean = mean if mean < WORST_PART else WORST_PART
            worst = tokens[node + PAST] & WORST_PART
            if mean > worst:
                tokens[node + PAST] += mean - worst
            tokens[node + PART] = 0
    search[LIVE] = out // TOKEN
    search[FRAME] = frame + 1


@micropython.viper
def prune(tokens: ptr32, counts: ptr32, search: ptr32):
    """Set the limit: within the beam of the best, and lower if too many cells would survive."""
    end = search[LIVE] * TOKEN
    best = NEVER - 1
    token = 0
    while token < end:
        if tokens[token + SCORE] < best:
            best = tokens[token + SCORE]
        token += TOKEN
    shift = 0
    while search[BEAM] >> shift >= _BINS:
        shift += 1
    bins = search[BEAM] >> shift
    while True:
        for i in range(bins):
            counts[i] = 0
        token = search[NODES] * TOKEN
        while token < end:
            behind = (tokens[token + SCORE] - best) >> shift
            if behind < bins:
                counts[behind] += 1
            token += TOKEN
        if counts[0] <= search[SURVIVORS] or shift == 0:
            break
        shift = 0  # a close race needs finer bins
    kept = 1
    room = search[SURVIVORS] - counts[0]
    while kept < bins and counts[kept] <= room:
        room -= counts[kept]
        kept += 1
    limit = best + (kept << shift) - 1
    search[LIMIT] = limit if limit < NEVER else NEVER - 1


@micropython.viper
def review(trail: ptr8, search: ptr32, began: int, ended: int, findings: ptr32):
    """Sum up the frames from `began` to `ended`, which a sentence explains, and look for speech outside them."""
    frames = search[FRAME]
    for finding in range(FINDINGS):
        findings[finding] = 0
    expected = 0
    for frame in range(frames):
        at = frame * TRAIL
        findings[SPOKEN] += trail[at + WAS_SPEECH]
        if began <= frame and frame <= ended:
            findings[WEIGHED] += trail[at + WAS_WEIGHT]
            expected += trail[at + WAS_WEIGHT] * trail[at + WAS_NEAREST]
        else:
            findings[WAITED] += (trail[at + WAS_WEIGHT] * search[SILENCE_COST]) >> 8
    findings[EXPECTED] = expected >> 8

    # The mean of the quieter levels, twice over, leaves out the speech.
    background = 255
    for _ in range(2):
        total = 0
        count = 0
        for frame in range(frames):
            level = trail[frame * TRAIL + WAS_LEVEL]
            if level > 0 and level <= background and (frame < began or frame > ended):
                total += level
                count += 1
        background = total // count if count else 0
    clearance = search[PEAK] - background
    clearance = 0 if clearance < 0 else _MOST_CLEARANCE if clearance > _MOST_CLEARANCE else clearance
    findings[CLEARANCE] = clearance

    depth = (clearance >> 1) + 4 if clearance < 42 else 25  # sounds further below the peak are background
    run = 0
    for frame in range(frames):
        at = frame * TRAIL
        loudness = trail[at + WAS_LEVEL] - search[PEAK] + depth
        if loudness < 0 or (began <= frame and frame <= ended):
            loudness = 0
        run += ((trail[at + WAS_SPEECH] * (loudness if loudness < 8 else 8)) >> 3) - 64
        run = run if run > 0 else 0
        if run > findings[STRAY]:
            findings[STRAY] = run
