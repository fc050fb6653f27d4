"""Offline speech-to-speech translation, learnt from pairs of recordings with no text."""

from phrasebox import standin

standin.install()
