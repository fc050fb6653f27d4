"""Fits the weights of the doubt, in `phrasebox.packing.listening`, to phrasebooks whose answers are known."""

import io
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from scipy import optimize, special

from phrasebox.corpus.pair import Recording
from phrasebox.learning.degrade import babble, degrade, excerpt
from phrasebox.learning.hearing import as_pressed, hear
from phrasebox.learning.listeners import listeners_of
from phrasebox.learning.models import Key
from phrasebox.learning.network import shipped_network
from phrasebox.learning.rules import Piece, Rules
from phrasebox.packing.fitting import without_speech
from phrasebox.packing.listening import listening_sections
from phrasebox.pressing import press
from phrasecore import refusal
from phrasecore.decoder import Decoder
from phrasecore.dictionary import Dictionary
from phrasecore.kernels import Kernels
from phrasecore.translator import Translator
from training.clips import audio_files, read
from training.options import Folder, noise_option

WEIGHTS = ("COST", "EXPECTED", "MISFIT", "MARGIN", "BREVITY", "STRAY")
_COST_WEIGHT = 60  # sets the scale
_FINE = 256


def taught(book: Path) -> tuple[bytes, list[Key]]:
    """A dictionary that only listens, and its phrases in order."""
    network, paths = shipped_network(), audio_files(book / "taught")
    voices = [read(path) for path in paths]
    heard = [hear(network, samples, np.random.default_rng(number), voices) for number, samples in enumerate(voices)]
    takes: dict[Key, list[tuple[int, slice]]] = {}
    for number, path in enumerate(paths):
        if len(heard[number]):
            takes.setdefault(path.parent.name, []).append((number, heard[number].body()))
    tuned, listeners = listeners_of(network, takes, heard)
    nothing = Piece(Recording("", np.zeros(1, np.int16)), 0, 1)
    rules = Rules(tuned, [(listeners[phrase], nothing) for phrase in takes], [])
    return without_speech(rules, listening_sections(rules)), list(takes)


def asked(book: Path, noises: list[np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
    """Each query's phrase, and its samples in quiet and twice in noise."""
    random, paths = np.random.default_rng(0), audio_files(book / "asked")
    voices = [read(path) for path in paths]
    for path, samples in zip(paths, voices, strict=True):
        pressed = as_pressed(samples, random)
        yield path.parent.name, pressed
        recorded = excerpt(noises[random.integers(len(noises))], len(pressed), random)
        for noise in babble(voices, len(pressed), random), recorded:
            yield path.parent.name, degrade(pressed, noise, random.uniform(8, 14), random, room=True, narrow=False)


def _term(decoder: Decoder, chosen: str) -> float:
    """The doubt of the last press if only one sign counted."""
    settings = decoder.search[:]
    for name in (*WEIGHTS, "QUIET"):
        settings[getattr(refusal, f"{name}_WEIGHT")] = _FINE * (name == chosen)
    return (refusal.doubt(settings, *decoder.signs) or 0) / _FINE


def trials(book: Path, noises: list[np.ndarray]) -> Iterator[list[float]]:
    """For each query that no sign rules out: whether its best match is right, and each sign's term."""
    packed, phrases = taught(book)
    translator = Translator(Dictionary(io.BytesIO(packed)), Kernels())
    for phrase, samples in asked(book, noises):
        press(translator, samples)
        if translator.decoder.doubt is not None:
            right = phrases[translator.decoder.sentence] == phrase
            yield [right, *(_term(translator.decoder, name) for name in WEIGHTS)]


def fitted(kinds: list[np.ndarray]) -> np.ndarray:
    """A logistic fit, in which each kind of phrasebook counts equally and no weight is negative."""
    right, terms = np.concatenate(kinds)[:, 0], np.concatenate(kinds)[:, 1:]
    shares = np.concatenate([np.full(len(kind), 1 / len(kind)) for kind in kinds])
    scaled = np.c_[(terms - terms.mean(0)) / terms.std(0), np.ones(len(terms))]

    def loss(weights: np.ndarray) -> float:
        return -float(shares @ special.log_expit((1 - 2 * right) * (scaled @ weights)))

    bounds = [(0, None)] * len(WEIGHTS) + [(None, None)]
    weights = optimize.minimize(loss, np.ones(len(bounds)), bounds=bounds).x[:-1] / terms.std(0)
    return np.rint(weights * _COST_WEIGHT / weights[0])


@click.command()
@click.argument("kinds", nargs=-1, required=True, type=Folder)
@noise_option
def main(kinds: tuple[Path, ...], noise: Path) -> None:
    """Each of the KINDS folders holds BOOK/taught/PHRASE/ and BOOK/asked/PHRASE/. Ask untaught phrases too."""
    books = [[path.parent for path in sorted(kind.glob("*/taught"))] for kind in kinds]
    noises = [read(path) for path in audio_files(noise)]
    if not noises or not all(books):
        raise click.UsageError("A folder holds no phrasebook or no noise. See --help for the layout.")
    rows = [np.array([row for book in kind for row in trials(book, noises)]) for kind in books]
    for name, weight in zip(WEIGHTS, fitted(rows), strict=True):
        click.echo(f"refusal.{name}_WEIGHT: {weight:.0f},")


if __name__ == "__main__":
    main()
