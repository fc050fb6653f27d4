"""Speech clips, each with what Whisper's encoder hears in every frame of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from transformers import WhisperFeatureExtractor, WhisperModel

from phrasecore.features import HOP, RATE
from training.clips import LONGEST_FRAMES, audio_files, read, trimmed

MODEL = "openai/whisper-base"
GAP_FRAMES = 5
CHUNK_FRAMES = LONGEST_FRAMES + 2 * GAP_FRAMES
ANSWER_WIDTH = 256


@dataclass
class Clip:
    path: Path
    samples: np.ndarray  # int16, a whole number of frames
    heard: np.ndarray  # float16, frames x the teacher's width
    place: int  # of its first frame in what the teacher was given


def chunks(paths: list[Path]) -> Iterator[list[tuple[Path, np.ndarray]]]:
    """Neighbouring files are mostly one speaker's, so a chunk's mean stands for the voice."""
    chunk: list[tuple[Path, np.ndarray]] = []
    used = GAP_FRAMES
    for path in paths:
        samples = trimmed(read(path))
        frames = len(samples) // HOP + GAP_FRAMES
        if used + frames > CHUNK_FRAMES:
            yield chunk
            chunk, used = [], GAP_FRAMES
        if len(samples):
            chunk.append((path, samples))
            used += frames
    if chunk:
        yield chunk


class Teacher:
    def __init__(self) -> None:
        encoder = WhisperModel.from_pretrained(MODEL).encoder.eval()
        self.encoder = torch.ao.quantization.quantize_dynamic(encoder, {torch.nn.Linear})
        self.spectrum = WhisperFeatureExtractor()

    @torch.no_grad()
    def hear(self, samples: np.ndarray) -> np.ndarray:
        # The layers are called one by one because the model's own forward insists on 30 seconds.
        encoder, gelu = self.encoder, torch.nn.functional.gelu
        mel = self.spectrum(samples / 32768, sampling_rate=RATE, max_length=len(samples) + 10 * HOP).input_features
        hidden = gelu(encoder.conv2(gelu(encoder.conv1(torch.tensor(mel))))).transpose(1, 2)
        hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
        for layer in encoder.layers:
            hidden = layer(hidden, None)
        return encoder.layer_norm(hidden)[0, : len(samples) // HOP].numpy()

    def clips(self, folder: Path) -> list[Clip]:
        gap = np.zeros(GAP_FRAMES * HOP, np.int16)
        clips = []
        for chunk in chunks(audio_files(folder)):
            heard = self.hear(np.concatenate([part for _, samples in chunk for part in (gap, samples)]))
            ends = np.cumsum([GAP_FRAMES + len(samples) // HOP for _, samples in chunk])
            spans = [heard[end - len(samples) // HOP : end] for end, (_, samples) in zip(ends, chunk, strict=True)]
            voice = np.concatenate(spans).mean(0)
            for source, span, end in zip(chunk, spans, ends, strict=True):
                clips.append(Clip(*source, (span - voice).astype(np.float16), end - len(span)))
        return clips


def answers(clips: list[Clip]) -> np.ndarray:
    """The teacher's frames along their main axes, half whitened, less the third that only tells their place."""
    sums, counts = np.zeros((CHUNK_FRAMES, clips[0].heard.shape[1]), np.float32), np.full((CHUNK_FRAMES, 1), 1.0)
    for clip in clips:
        sums[clip.place :][: len(clip.heard)] += clip.heard
        counts[clip.place :][: len(clip.heard)] += 1
    places = (sums / counts).astype(np.float32)

    def placeless(clip: Clip) -> np.ndarray:
        return clip.heard - places[clip.place :][: len(clip.heard)]

    sample = np.concatenate([placeless(clip) for clip in clips[:: len(clips) // 2000 + 1]])
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    axes = (axes / variances.clip(1e-9) ** 0.25)[:, ::-1][:, :ANSWER_WIDTH].astype(np.float32)
    axes /= (sample @ axes).std()
    return np.concatenate([(placeless(clip) @ axes).astype(np.float16) for clip in clips])
