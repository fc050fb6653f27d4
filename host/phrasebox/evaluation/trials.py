"""Holding pairs back, learning from the rest, and playing the held sources to the result."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from scipy import stats

from phrasebox.contents import PathLike
from phrasebox.corpus.audio import wav_bytes
from phrasebox.corpus.importing import read_corpus
from phrasebox.corpus.pair import Corpus, Pair, Unused, with_shared_targets
from phrasebox.corrections.files import Given, read_corrections
from phrasebox.errors import PhraseboxError
from phrasebox.evaluation.judge import Verdict, judge
from phrasebox.files import make_folder, write_atomically
from phrasebox.hardware import DEFAULT_BOARD
from phrasebox.learning.hearing import Condition, as_pressed, in_the_field
from phrasebox.learning.learner import Progress
from phrasebox.phrasebook import Phrasebook, Translation
from phrasebox.teaching import Teacher

Setting = Literal["quiet", "noise"]
SETTINGS: tuple[Setting, ...] = get_args(Setting)
SHARES = 5  # a round holds back one of them
LEAST_PAIRS = 2 * SHARES
NOISE = Condition(100, 10, room=True)


@dataclass(frozen=True, eq=False)
class Trial:
    pair: Pair = field(repr=False)  # that was held back
    setting: Setting
    taught: bool  # another take of its phrase was learnt
    verdict: Verdict
    translation: Translation


@dataclass(frozen=True)
class Evaluation:
    pairs: int
    trials: list[Trial] = field(repr=False)
    unused: list[Unused]

    def counts(self, setting: Setting, *, taught: bool | None = None) -> dict[Verdict, int]:
        """Trials by verdict. `taught` keeps only those with, or without, another take among the pairs learnt."""
        chosen = (each for each in self.trials if each.setting == setting and taught in (None, each.taught))
        found = Counter(trial.verdict for trial in chosen)
        return {verdict: found[verdict] for verdict in get_args(Verdict)}

    def most_wrong(self, setting: Setting) -> float:
        """The highest share of wrong answers that these trials leave likely, at 95%. Unsure ones count as wrong."""
        counts = self.counts(setting)
        test = stats.binomtest(counts["wrong"] + counts["unsure"], sum(counts.values()), alternative="less")
        return float(test.proportion_ci().high)

    @property
    def doubtful(self) -> list[Trial]:
        """The trials that a person should listen to."""
        return [trial for trial in self.trials if trial.verdict in ("wrong", "unsure")]

    def save_doubtful(self, folder: PathLike) -> None:
        """For each of `doubtful`, numbered from 1, write what was said and what the interpreter said."""
        check_empty(Path(folder))
        make_folder(Path(folder))
        for number, trial in enumerate(self.doubtful, 1):
            trial.translation.save(Path(folder, f"{number}-said.wav"))
            write_atomically(Path(folder, f"{number}-expected.wav"), wav_bytes(trial.pair.target.samples))


def check_empty(folder: Path) -> None:
    """Sounds of an earlier run would pass for this one's."""
    if folder.exists() and (not folder.is_dir() or any(folder.glob("*"))):
        raise PhraseboxError(f'"{folder}" is already in use. Name a new or empty folder.')


def shares_of(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Dealt in turn, so that the takes of one phrase are held back in different rounds."""
    takes = defaultdict(list)
    for pair in pairs:
        takes[pair.target].append(pair)
    phrases = list(takes.values())
    deck = [pair for number in np.random.default_rng(0).permutation(len(phrases)) for pair in phrases[number]]
    return [deck[share::SHARES] for share in range(SHARES)]


def _trials(book: Phrasebook, held: list[Pair], learnt: list[Pair]) -> list[Trial]:
    random = np.random.default_rng(0)
    targets = {pair.target: pair.target.samples for pair in learnt}
    answers = []
    for pair in held:
        quiet = as_pressed(pair.source.samples, random)
        noisy = in_the_field(quiet, NOISE, list(targets.values()), random)
        answers += [(pair, book.translate(quiet)), (pair, book.translate(noisy))]
    return [
        Trial(pair, setting, pair.target in targets, verdict, translation)
        for (pair, translation), verdict, setting in zip(
            answers, judge(answers, learnt), SETTINGS * len(held), strict=True
        )
    ]


def evaluate(
    pairs: PathLike,
    *,
    rounds: int = 1,
    board: str | None = DEFAULT_BOARD,
    method: str = "pooled",
    whole_phrases: bool = False,
    max_size: int | None = None,
    corrections: Given = None,
    progress: Progress = lambda step, done, total: None,
) -> Evaluation:
    """In each of 1 to 5 rounds, hold back a fifth of the pairs and learn from the rest, with `learn`'s options."""
    if rounds not in range(1, SHARES + 1):
        raise PhraseboxError(f"There cannot be {rounds} rounds. Choose 1 to {SHARES}.")
    teacher = Teacher(board, method, whole_phrases=whole_phrases, max_size=max_size)
    progress("Reading", 0, 1)
    corpus = read_corpus(Path(pairs))
    usable = with_shared_targets(corpus.pairs)
    if len(usable) < LEAST_PAIRS:
        reasons = "".join(f"\n  {each.origin}: {each.reason}" for each in corpus.unused)
        raise PhraseboxError(
            f'Holding pairs back needs {LEAST_PAIRS} or more, and "{pairs}" has {len(usable)}. Record more.{reasons}'
        )
    marks = read_corrections(corrections, Path(pairs), usable)

    def play(number: int, held: list[Pair]) -> list[Trial]:
        def show(step: str, done: int, total: int) -> None:
            progress(f"{step}, round {number} of {rounds}" if rounds > 1 else step, done, total)

        learnt = [pair for pair in usable if pair not in held]
        data, _ = teacher.teach(Corpus(learnt), str(pairs), marks, show)
        show("Trying the pairs that were held back", 0, 1)
        with tempfile.TemporaryDirectory() as folder:
            write_atomically(path := Path(folder, "book.pbd"), data)
            with Phrasebook(path) as book:
                return _trials(book, held, learnt)

    shares = enumerate(shares_of(usable)[:rounds], 1)
    return Evaluation(len(usable), [trial for share in shares for trial in play(*share)], corpus.unused)
