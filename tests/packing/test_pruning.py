import numpy as np
import pytest

from handmade import filler, hum, opened, phrase_rules, tiny_network, whole
from phrasebox import PhraseboxError
from phrasebox.learning.rules import FillerClass, Pattern, Rules, Saying
from phrasebox.packing.fitting import pack, pack_scripts
from phrasebox.packing.script import Script
from phrasecore import dictionary
from phrasecore.kernels import Kernels
from phrasecore.voice import Voice


@pytest.fixture(scope="module")
def rules():
    """Phrases of 1 and 3 s, and a pattern of two slots whose last word was recorded only once."""
    random = np.random.default_rng(0)
    words = FillerClass([filler(random) for _ in range(3)])
    forms = [whole(hum(1, seed)) for seed in range(3)]
    recorded = {digits: whole(hum(2)) for digits in ((0, 0), (0, 1), (1, 0), (1, 1), (0, 2))}
    pattern = Pattern([words, words], [Saying(None, [whole(hum(0.5))]), Saying(1, forms), Saying(0, forms)], recorded)
    return Rules(tiny_network(), [(filler(random), whole(hum(seconds))) for seconds in (0.8, 3)], [pattern])


def said(data):
    """The sentence numbers that the phrases and the pattern still say."""
    voice = Voice(opened(data), Kernels())
    return [n for n in range(2) if voice.pieces(0, n, 0, 1)], [n for n in range(9) if voice.pieces(1, n, 1, 4)]


def test_speech_gets_coarser_first_and_then_rules_go_by_what_they_add(rules):
    full = pack(rules, None)
    stages = {}
    for size in range(len(full) - 1, 0, -1500):
        script = Script(rules)
        try:
            data = pack_scripts([script], None, size)
        except PhraseboxError as error:
            complaint = str(error)
            break
        assert len(data) <= size
        phrases, sentences = said(data)
        assert script.counts()["sentences"] == len(phrases) + len(sentences)
        assert opened(data).load(dictionary.STATES) == opened(full).load(dictionary.STATES)  # all is still heard
        stages[*phrases, None, *sentences] = True
    assert list(stages)[:4] == [
        (0, 1, None, *range(9)),
        (0, None, *range(9)),
        (0, None, 0, 1, 3, 4),
        (None, 0, 1, 3, 4),
    ]
    assert "nothing to say" in complaint


def test_without_combining_a_recorded_sentence_is_the_rule_that_goes(rules):
    script = Script(rules, combines=False)
    data = pack_scripts([script], None)
    assert said(data) == ([0, 1], [0, 1, 3, 4, 6])
    phrases, sentences = said(pack_scripts([script], None, len(data) - 8000 * 7 - 4000 * 4))
    assert (phrases, len(sentences), script.counts()["phrases"]) == ([0], 4, 5)


def test_both_directions_give_way():
    scripts = [Script(phrase_rules([whole(hum(seconds + n / 10)) for seconds in (1, 4)])) for n in range(2)]
    size = len(pack_scripts(scripts, None)) - 8000 * 9
    assert len(pack_scripts(scripts, None, size)) <= size
    assert [script.pruned for script in scripts] == [{script.rules.phrases[1][0]} for script in scripts]
