"""The inner loops. The portable ones are viper; a twin replaces one of them and gives the same integers."""

from phrasecore.kernels import layers, pitch, search, spectrum, speech

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Kernels:
    transpose: "Callable[[bytes, memoryview, int], None] | None" = None  # comes with a `matmul` that reads columns

    def __init__(self, twins: "str | None" = None) -> None:
        """`twins` names a module here whose TWINS replace portable kernels: thumb2, thumb1, unrolled or ulab.

        Several are joined by "+", and the last wins.
        """
        self.slide = spectrum.slide
        self.taper = spectrum.taper
        self.fft_q15 = spectrum.fft_q15
        self.mel_powers = spectrum.mel_powers
        self.log_frame = spectrum.log_frame
        self.decimate = pitch.decimate
        self.correlate = pitch.correlate
        self.liken = pitch.liken
        self.follow = pitch.follow
        self.stack = layers.stack
        self.matmul = layers.matmul
        self.rescale = layers.rescale
        self.normalise = layers.normalise
        self.match = layers.match
        self.weigh = search.weigh
        self.discount = search.discount
        self.prune = search.prune
        self.set_aside = search.set_aside
        self.advance = search.advance
        self.review = search.review
        self.play = speech.play
        for module in twins.split("+") if twins else ():
            for name, twin in __import__("phrasecore.kernels." + module, None, None, ("TWINS",)).TWINS.items():
                setattr(self, name, twin)

    def arrange(self, weights: memoryview, shape: int) -> None:
        """Lay a matrix out, in place, as this set's `matmul` reads it."""
        if self.transpose:
            self.transpose(bytes(weights), weights, shape)

    def restore(self, weights: memoryview, shape: int) -> None:
        """Undo `arrange`."""
        self.arrange(weights, (shape & 0xFFFF) << 16 | shape >> 16)
