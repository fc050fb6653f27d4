"""One frame of the beam search.

A token is the best path into a cell, in six words. A token buffer starts with one token for each node of the
network, where paths wait between parts, and goes on with the live cells in order of their keys.
"""

import micropython
from micropython import const

# A token.
TOKEN = const(6)
KEY = const(0)  # slot << STATE_BITS | state; at a node, the frame in which the path arrived
SCORE = const(1)  # the path's cost
SENTENCE = const(2)  # its fillers so far, as one number
MARGIN = const(3)  # how much more the best path here with other fillers costs
MISFIT = const(4)  # its worst run of cost above the allowance << 16 | the current run
BEGAN = const(5)  # the frame in which it left the first node
STATE_BITS = const(20)
NEVER = const(0x3FFFFFF)

# A slot: one step of a pattern, which any chain of a class can fill.
SLOT = const(5)
_FROM = const(0)
_TO = const(1)
_FIRST_CHAIN = const(2)
_END_CHAIN = const(3)
_PLACE_VALUE = const(4)

# A state is four bytes: a code in each third of the codebook, then a gain in 128ths.
CODES = const(128)
LAST_STATE = const(128)  # added to the first code

# The search's variables, which start as the dictionary's settings.
NODES = const(0)
SLOT_COUNT = const(1)
CAPACITY = const(2)  # tokens in a buffer, with the nodes'
SURVIVORS = const(3)
BEAM = const(4)
PAUSE_COST = const(5)  # of a state in silence
SILENCE_COST = const(6)  # of silence in speech
ALLOWANCE = const(7)
FREE_SHARE = const(8)  # of the best codeword's cost that is added to the allowance, in 256ths
STRAY_DEPTH = const(9)  # sounds this many levels below the loudest speech are background
SETTING_COUNT = const(16)
LIVE = const(16)  # tokens in the newer buffer, with the nodes'
LIMIT = const(17)  # tokens that cost more go no further
SPEECH = const(18)  # how much this frame is speech, in 256ths
ALLOWED = const(19)  # this frame's allowance
FRAME = const(20)
VARIABLES = const(21)

# The trail has these bytes for each frame.
TRAIL = const(3)
WAS_SPEECH = const(0)
WAS_ALLOWED = const(1)
WAS_LEVEL = const(2)  # in steps of 0.75 dB

# What `review` finds.
SPOKEN = const(0)  # frames of speech, in 256ths
EXCUSED = const(1)  # the cost that is no fault of the sentence
STRAY = const(2)  # the longest run of speech outside it, in 256ths of a frame
FINDINGS = const(3)

_SUM_ZERO = const(1 << 24)
_SAME = const(16129)  # the product of a vector with itself
_BINS = const(64)


@micropython.viper
def weigh(vector: ptr16, width: int, products: ptr32, search: ptr32, trail: ptr8):
    """Set how much this frame counts and what a path may pay for it without misfit, and add both to the trail."""
    speech = (vector[width] ^ 0x8000) - 0x8000
    if speech < 0:
        speech = 0
    best = 0
    for code in range(CODES):
        if products[code] > best:
            best = products[code]
    free = (_SAME + _SUM_ZERO - best) >> 6
    allowed = search[ALLOWANCE] + ((free * search[FREE_SHARE]) >> 8)
    allowed = (speech * allowed + (256 - speech) * search[PAUSE_COST]) >> 8
    search[SPEECH] = speech
    search[ALLOWED] = allowed
    trail[search[FRAME] * TRAIL + WAS_SPEECH] = speech
    trail[search[FRAME] * TRAIL + WAS_ALLOWED] = allowed if allowed < 255 else 255


@micropython.viper
def advance(old: ptr32, new: ptr32, slots: ptr32, chains: ptr32, states: ptr8, products: ptr32, search: ptr32):
    """Extend each surviving path by a frame: it waits, stays in its state, moves on, or enters a chain."""
    frame = search[FRAME]
    speech = search[SPEECH]
    limit = search[LIMIT]
    allowed = search[ALLOWED]
    silence = (speech * search[SILENCE_COST]) >> 8
    unheard = (256 - speech) * search[PAUSE_COST]
    # A state may also sit out a pause, for a little more than a node pays.
    pause = silence + (search[PAUSE_COST] >> 3)
    first_cell = search[NODES] * TOKEN
    old_end = search[LIVE] * TOKEN
    capacity = search[CAPACITY] * TOKEN

    node = 0
    while node < first_cell:
        new[node + SCORE] = NEVER
        if old[node + SCORE] <= limit:
            # Speech that is waited out is misfit only once the path goes on; the verdict judges the two ends.
            run = old[node + MISFIT]
            if node and silence > allowed and (run & 0xFFFF) < 0x3FFF:
                run += silence - allowed
            new[node + KEY] = old[node + KEY]
            new[node + SCORE] = old[node + SCORE] + silence
            new[node + SENTENCE] = old[node + SENTENCE]
            new[node + MARGIN] = old[node + MARGIN]
            new[node + MISFIT] = run
            new[node + BEGAN] = old[node + BEGAN] if node else frame + 1
        node += TOKEN

    cell = first_cell
    out = first_cell
    for number in range(search[SLOT_COUNT]):
        slot = number * SLOT
        base = number << STATE_BITS
        node = slots[slot + _FROM] * TOKEN
        end_chain = slots[slot + _END_CHAIN]
        chain = slots[slot + _FIRST_CHAIN] if old[node + SCORE] <= limit else end_chain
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
                while cell < old_end and old[cell + SCORE] > limit:
                    cell += TOKEN
                key = old[cell + KEY] if cell < old_end else 0x3FFFFFFF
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
            code = states[state]
            last = code & LAST_STATE
            product = products[code - last] + products[CODES + states[state + 1]]
            product += products[2 * CODES + states[state + 2]] - 3 * _SUM_ZERO
            cost = (_SAME - ((product * states[state + 3]) >> 7)) >> 6
            cost = (speech * (cost if cost > 0 else 0) + unheard) >> 8
            if staying:
                moving = last ^ LAST_STATE
                if pause < cost:
                    cost = pause
            score = old[source + SCORE] + cost
            sentence = old[source + SENTENCE] + added
            run = (old[source + MISFIT] & 0xFFFF) + cost - allowed
            run = 0 if run < 0 else 0x3FFF if run > 0x3FFF else run
            worst = old[source + MISFIT] >> 16

            if out == first_cell or new[out - TOKEN + KEY] != key:
                if out == capacity:
                    continue
                new[out + KEY] = key
                new[out + SCORE] = NEVER
                out += TOKEN
            into = out - TOKEN
            while True:
                lead = new[into + SCORE] - score
                differs = new[into + SENTENCE] != sentence
                if lead > 0:
                    margin = lead if differs else lead + new[into + MARGIN]
                    if new[into + SCORE] == NEVER or old[source + MARGIN] < margin:
                        margin = old[source + MARGIN]
                    new[into + SCORE] = score
                    new[into + SENTENCE] = sentence
                    new[into + MARGIN] = margin
                    new[into + MISFIT] = (run if run > worst else worst) << 16 | run
                    new[into + BEGAN] = old[source + BEGAN]
                    if into < first_cell:
                        new[into + KEY] = frame
                else:
                    margin = 0 - lead if differs else old[source + MARGIN] - lead
                    if margin < new[into + MARGIN]:
                        new[into + MARGIN] = margin
                if not last:
                    break
                last = 0
                into = slots[slot + _TO] * TOKEN  # the end of a chain also arrives at the next node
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
    for i in range(bins):
        counts[i] = 0
    token = search[NODES] * TOKEN
    while token < end:
        behind = (tokens[token + SCORE] - best) >> shift
        if behind < bins:
            counts[behind] += 1
        token += TOKEN
    kept = 1
    room = search[SURVIVORS] - counts[0]
    while kept < bins and counts[kept] <= room:
        room -= counts[kept]
        kept += 1
    limit = best + (kept << shift) - 1
    search[LIMIT] = limit if limit < NEVER else NEVER - 1


@micropython.viper
def review(trail: ptr8, search: ptr32, began: int, ended: int, findings: ptr32):
    """Sum up the frames from `began` to `ended`, which a sentence explains, and find speech outside them."""
    frames = search[FRAME]
    peak = 0
    speech = 0
    allowed = 0
    waited = 0
    for frame in range(frames):
        at = frame * TRAIL
        if began <= frame and frame <= ended:
            speech += trail[at + WAS_SPEECH]
            allowed += trail[at + WAS_ALLOWED]
            if frame < ended:
                level = trail[at + WAS_LEVEL]
                if trail[at + TRAIL + WAS_LEVEL] < level:
                    level = trail[at + TRAIL + WAS_LEVEL]
                if level > peak:
                    peak = level
        else:
            waited += (trail[at + WAS_SPEECH] * search[SILENCE_COST]) >> 8
    run = 0
    stray = 0
    for frame in range(frames):
        at = frame * TRAIL
        loudness = trail[at + WAS_LEVEL] - peak + search[STRAY_DEPTH]
        if loudness < 0 or (began <= frame and frame <= ended):
            loudness = 0
        run += ((trail[at + WAS_SPEECH] * (loudness if loudness < 8 else 8)) >> 3) - 64
        run = run if run > 0 else 0
        stray = run if run > stray else stray
    findings[SPOKEN] = speech
    findings[EXCUSED] = allowed + waited
    findings[STRAY] = stray
