"""From a user's recordings to a dictionary file."""

import io
from collections import Counter
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from threadpoolctl import threadpool_limits

from phrasebox import pairwise
from phrasebox.corpus.importing import read_corpus
from phrasebox.corpus.pair import Pair, Unused
from phrasebox.errors import PhraseboxError
from phrasebox.files import write_atomically
from phrasebox.hardware import DEFAULT_BOARD, Board, load_board, ram_bytes
from phrasebox.learning.family import SOURCE
from phrasebox.learning.learner import Progress, learn_rules, listen
from phrasebox.learning.network import Network, shipped_network
from phrasebox.packing.echo import echoes_of
from phrasebox.packing.fitting import pack_scripts
from phrasebox.packing.script import Script
from phrasecore.dictionary import MAGIC, Dictionary

_METHODS = {"pooled": learn_rules, "pairwise": pairwise.learn_rules}


@dataclass(frozen=True)
class Pruned:
    """What `max_size` cost, in both directions together."""

    phrases: int
    patterns: int
    fillers: int
    sentences: int
    pairs: list[str]  # that are now refused


@dataclass(frozen=True)
class Summary:
    pairs: int  # that were used
    phrases: int
    patterns: int
    classes: int
    fillers: int
    sentences: int
    flash_bytes: int
    ram_bytes: int
    board: Board | None
    unused: list[Unused]
    alike: list[tuple[str, str]]  # pairs whose phrases or fillers sound alike, the most alike first
    mismatched: list[str]  # pairs whose two sides do not seem to match, from which nothing was learnt
    reverse: dict[str, int] | None  # the five counts of rules for the other direction, if it was learnt
    pruned: Pruned | None


@dataclass(frozen=True)
class _Direction:
    script: Script
    pairs: list[Pair]  # that hold speech
    silent: list[Unused]


def _named(pair: Pair) -> str:
    return f"{pair.origin} ({pair.label})" if pair.label else pair.origin


def _check_destination(output: Path) -> None:
    """Before the long wait, and so that a slip of the hand cannot cost a table or a recording."""
    if output.is_dir() or not output.parent.is_dir():
        cause = "is a folder" if output.is_dir() else "is in a folder that does not exist"
        raise PhraseboxError(f'"{output}" {cause}. Name a file to write, such as book.pbd.')
    if output.suffix.lower() != ".pbd" and output.is_file():
        with output.open("rb") as file:
            if file.read(len(MAGIC)) not in (MAGIC, b""):
                raise PhraseboxError(f'"{output}" exists and is not a dictionary. Choose another name.')


def _check_max_size(max_size: int | None, network: Network) -> None:
    """Catches a forgotten unit before the long wait. The packer knows the exact least size."""
    hidden = sum(layer.weights.size for layer in network.layers[:-1])
    if max_size is not None and max_size <= hidden:
        raise PhraseboxError(
            f"No dictionary fits in {max_size:,} bytes: its encoder alone takes over {hidden // 1024} KB. "
            "Give a larger --max-size, such as 600KB."
        )


def _reversed(pairs: list[Pair]) -> list[Pair]:
    """Of the takes that share a target, only the first: one sound with two translations would be refused."""
    firsts = {pair.target: pair for pair in reversed(pairs)}
    return [
        Pair(pair.target, pair.source, f"{pair.origin}, reversed", pair.label)
        for pair in pairs
        if firsts[pair.target] is pair
    ]


def _pruned(directions: list[_Direction]) -> Pruned | None:
    if not any(direction.script.pruned for direction in directions):
        return None
    lost: Counter[str] = Counter()
    refused = []
    for direction in directions:
        after, before = direction.script, replace(direction.script, pruned=set())
        lost += Counter(before.counts()) - Counter(after.counts())
        had, has = ({piece.recording for _, piece in script.recorded()} for script in (before, after))
        refused += [_named(pair) for pair in direction.pairs if pair.target in had and pair.target not in has]
    return Pruned(lost["phrases"], lost["patterns"], lost["fillers"], lost["sentences"], refused)


def learn(
    pairs: str | PathLike[str],
    output: str | PathLike[str],
    *,
    board: str | None = DEFAULT_BOARD,
    method: str = "pooled",
    two_way: bool = False,
    confirm: bool = False,
    whole_phrases: bool = False,
    max_size: int | None = None,
    progress: Progress = lambda step, done, total: None,
) -> Summary:
    """Learn rules from a table or folder of pairs and write them as a dictionary. `board=None` lifts the size limit.

    `two_way` adds the other direction. With `confirm`, what was understood is said back before it is translated.
    `whole_phrases` allows only recorded sentences. `max_size` is in bytes, and rules are pruned to meet it.
    """
    if method not in _METHODS:
        raise PhraseboxError(f'There is no method "{method}". Choose one of {", ".join(_METHODS)}.')
    target = load_board(board) if board else None
    network = shipped_network(target.encoder) if target else shipped_network()
    _check_destination(Path(output))
    _check_max_size(max_size, network)
    progress("Reading", 0, 1)
    corpus = read_corpus(Path(pairs))
    if method == "pairwise":
        pairwise.check_size(corpus.pairs)

    def direction(given: list[Pair], progress: Progress) -> _Direction:
        usable, heard, silent = listen(network, given, progress)
        if not usable:
            reasons = "".join(f"\n  {each.origin}: {each.reason}" for each in corpus.unused + silent)
            raise PhraseboxError(f'None of the pairs in "{pairs}" can be used:{reasons}')
        rules = _METHODS[method](network, usable, heard, progress)
        echoes = echoes_of(rules, usable, heard[SOURCE]) if confirm else []
        return _Direction(Script(rules, echoes, combines=not whole_phrases), usable, silent)

    with threadpool_limits(1):  # sums then come out the same on any number of cores
        directions = [direction(corpus.pairs, progress)]
        if two_way:
            doubted = directions[0].script.rules.mismatched
            swapped = _reversed([pair for pair in directions[0].pairs if pair not in doubted])
            directions.append(direction(swapped, lambda step, *counts: progress(f"{step}, in reverse", *counts)))
        progress("Packing", 0, 1)
        scripts = [each.script for each in directions]
        book = pack_scripts(scripts, target, max_size)
    write_atomically(Path(output), book)
    return Summary(
        pairs=len(directions[0].pairs),
        **scripts[0].counts(),
        flash_bytes=len(book),
        ram_bytes=ram_bytes(Dictionary(io.BytesIO(book))),
        board=target,
        unused=corpus.unused + [unused for each in directions for unused in each.silent],
        alike=[(_named(one), _named(other)) for script in scripts for one, other in script.rules.alike],
        mismatched=[_named(pair) for script in scripts for pair in script.rules.mismatched],
        reverse=scripts[1].counts() if two_way else None,
        pruned=_pruned(directions),
    )
