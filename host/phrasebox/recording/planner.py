"""Choosing few sentences from which the learner can get every combination of the prompts.

The learner sees only what recurs, so a plan has to give it this evidence, as far as the prompts allow:

- Each word is in three sentences, and not always beside the same word of another list.
- Each pattern has four sentences.
- In each pattern, each slot stays the same while each other slot changes.
- Any two slots with the same list have two words in common, which joins them in one class.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from phrasebox.corpus.limits import MOST_PAIRS
from phrasebox.errors import PhraseboxError
from phrasebox.recording.prompts import Prompt, WordList

HEARINGS_OF_A_WORD = 3
SENTENCES_OF_A_PATTERN = 4
WORDS_THAT_JOIN_SLOTS = 2

Sentence = tuple[str, ...]  # a word for each slot
Filler = tuple[WordList, str]


def plan_sentences(prompts: list[Prompt], recorded: Iterable[str] = ()) -> list[str]:
    """In the order of the prompts. When the prompts have changed, the plan builds on what is `recorded`."""
    recorded = set(recorded)
    sentences = _Plan(prompts).completed()
    if strays := recorded - set(sentences):
        plan = _Plan(prompts)
        for text in sorted(recorded):
            plan.adopt(text)
        if strays & set(plan.texts()):
            return plan.completed()
    return sentences


def count_combinations(prompts: list[Prompt]) -> int:
    return sum(math.prod(len(slot.words) for slot in prompt.slots) for prompt in prompts)


def overlapping_lists(prompts: list[Prompt]) -> list[tuple[WordList, WordList]]:
    """Lists with so many words in common that the learner may take them for one."""
    holders = defaultdict(list)
    for word_list in dict.fromkeys(slot for prompt in prompts for slot in prompt.slots):
        for word in word_list.words:
            holders[word].append(word_list)
    shared = Counter(pair for lists in holders.values() for pair in itertools.combinations(lists, 2))
    return [pair for pair, count in shared.items() if count >= WORDS_THAT_JOIN_SLOTS]


class _Plan:
    def __init__(self, prompts: list[Prompt]) -> None:
        self._sentences: dict[Prompt, list[Sentence]] = {prompt: [] for prompt in prompts}
        self._size = 0
        self._hearings: Counter[Filler] = Counter()
        self._meetings: dict[Filler, Counter[Filler]] = defaultdict(Counter)
        self._places: dict[WordList, list[tuple[Prompt, int]]] = defaultdict(list)
        for prompt in prompts:
            for slot, word_list in enumerate(prompt.slots):
                self._places[word_list].append((prompt, slot))

    def adopt(self, text: str) -> None:
        for prompt in self._sentences:
            if (sentence := prompt.words_in(text)) is not None:
                self._keep(prompt, sentence)

    def completed(self) -> list[str]:
        for prompt in self._sentences:
            self._join_classes(prompt)
            self._vary_slots_apart(prompt)
            while len(self._sentences[prompt]) < SENTENCES_OF_A_PATTERN and self._add(prompt, {}):
                pass
        # A later sentence never takes evidence away, so one pass is enough.
        for word_list in self._places:
            for word in word_list.words:
                while not self._stands_out((word_list, word)) and self._add_anywhere((word_list, word)):
                    pass
        return self.texts()

    def texts(self) -> list[str]:
        texts = (prompt.text(sentence) for prompt, sentences in self._sentences.items() for sentence in sentences)
        return list(dict.fromkeys(texts))

    def _join_classes(self, prompt: Prompt) -> None:
        """Every slot hears the first words of its list."""
        for row in range(WORDS_THAT_JOIN_SLOTS):
            lacking = {}
            for slot, word_list in enumerate(prompt.slots):
                earlier_uses = prompt.slots[:slot].count(word_list)  # or it would be "from here to here"
                word = word_list.words[(row + earlier_uses) % WORDS_THAT_JOIN_SLOTS]
                if all(sentence[slot] != word for sentence in self._sentences[prompt]):
                    lacking[slot] = word
            if lacking:
                self._add(prompt, lacking)

    def _vary_slots_apart(self, prompt: Prompt) -> None:
        sentences = self._sentences[prompt]
        for steady, changing in itertools.permutations(range(len(prompt.slots)), 2):
            combinations = {(sentence[steady], sentence[changing]) for sentence in sentences}
            if len(combinations) == len({sentence[steady] for sentence in sentences}):
                model = sentences[steady % WORDS_THAT_JOIN_SLOTS]
                choices = self._choices(prompt, changing, {steady: model[steady]})
                other = next(word for word in choices if word != model[changing])
                self._add(prompt, {steady: model[steady], changing: other})

    def _stands_out(self, filler: Filler) -> bool:
        hearings = self._hearings[filler]
        companions = (count for (word_list, _), count in self._meetings[filler].items() if word_list is not filler[0])
        return hearings >= HEARINGS_OF_A_WORD and all(count < hearings for count in companions)

    def _add_anywhere(self, filler: Filler) -> bool:
        """Prefer a pattern that is new to the word, and then one whose other slots teach the most."""
        word_list, word = filler
        wanting = {each for each in self._neighbours(word_list) if self._wants_hearings(each)}

        def cost(place: tuple[Prompt, int]) -> tuple[int, int, int]:
            prompt, slot = place
            sentences = self._sentences[prompt]
            heard_here = sum(sentence[slot] == word for sentence in sentences)
            return heard_here, -sum(each in wanting for each in prompt.slots), len(sentences)

        return any(self._add(prompt, {slot: word}) for prompt, slot in sorted(self._places[word_list], key=cost))

    def _neighbours(self, word_list: WordList) -> set[WordList]:
        return {each for prompt, _ in self._places[word_list] for each in prompt.slots}

    def _wants_hearings(self, word_list: WordList) -> bool:
        return any(self._hearings[word_list, word] < HEARINGS_OF_A_WORD for word in reversed(word_list.words))

    def _add(self, prompt: Prompt, given: dict[int, str]) -> bool:
        """Add the best new sentence that has these words in these slots, if there is one."""
        for sentence in self._completions(prompt, given):
            if sentence not in self._sentences[prompt]:
                self._keep(prompt, sentence)
                return True
        return False

    def _completions(self, prompt: Prompt, given: dict[int, str]) -> Iterator[Sentence]:
        empty = [slot for slot in range(len(prompt.slots)) if slot not in given]
        if not empty:
            yield tuple(word for _, word in sorted(given.items()))
            return
        for word in self._choices(prompt, empty[0], given):
            yield from self._completions(prompt, given | {empty[0]: word})

    def _choices(self, prompt: Prompt, slot: int, given: dict[int, str]) -> list[str]:
        """A slot's words, the best first: new to the sentence, strangers to its other words, and seldom heard."""
        word_list = prompt.slots[slot]
        others = [(prompt.slots[place], word) for place, word in given.items()]
        meetings = [self._meetings[other] for other in others]

        def cost(word: str) -> tuple[bool, int, int]:
            filler = word_list, word
            return filler in others, sum(met[filler] for met in meetings), self._hearings[filler]

        return sorted(word_list.words, key=cost)

    def _keep(self, prompt: Prompt, sentence: Sentence) -> None:
        self._size += 1
        if self._size > MOST_PAIRS:
            raise PhraseboxError(
                f"These prompts need more than {MOST_PAIRS:,} sentences. Shorten the lists, or make two phrasebooks."
            )
        self._sentences[prompt].append(sentence)
        fillers = set(zip(prompt.slots, sentence, strict=True))
        self._hearings.update(fillers)
        for filler in fillers:
            self._meetings[filler].update(fillers - {filler})
