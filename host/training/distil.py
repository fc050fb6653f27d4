"""The training loop: from degraded frames, say what the teacher heard in the clean speech."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from phrasebox.learning.network import Network
from phrasecore.features import BANDS
from training.lessons import NO_SPEECH, Lessons
from training.student import CONTEXT, DELAY, SKIP, SOUNDS, Student

RUNS, RUN_FRAMES = 48, 64  # a batch
_SCALING_FRAMES = 128_000
RIVALS = 768  # frames among which the student must pick the teacher's


def distil(
    lessons: Lessons, heard: np.ndarray, hidden: int, steps: int, report: Callable[[int, float], None]
) -> Network:
    torch.manual_seed(0)
    student = Student(lessons.frames[::97], hidden)
    # These heads only shape the layers below them, and are not shipped.
    imitate, denoise = nn.Linear(SOUNDS, heard.shape[1]), nn.Linear(hidden + SKIP, BANDS + 2)
    keys = nn.Linear(heard.shape[1], SOUNDS)
    parameters = list(nn.ModuleList([student, imitate, denoise, keys]).parameters())
    matrices = [layer.weight for layer in (student.first, *student.middle)]
    optimisers = [
        torch.optim.Muon(matrices, lr=0.007, weight_decay=0.01),
        torch.optim.AdamW([each for each in parameters if all(each is not matrix for matrix in matrices)], lr=0.003),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 50, (steps - step) / steps))
        for optimiser in optimisers
    ]
    frames, clean, answers, teacher = map(torch.from_numpy, (lessons.frames, lessons.clean, lessons.answers, heard))
    for step in range(steps):
        given = torch.randint(len(frames) - RUN_FRAMES - CONTEXT, (RUNS, 1)) + torch.arange(RUN_FRAMES + CONTEXT)
        asked = given[:, CONTEXT:].flatten() - DELAY
        spoken = answers[asked] != NO_SPEECH
        wanted = teacher[answers[asked][spoken]].float()
        with torch.autocast("cpu"):
            inputs = student(frames[given]).flatten(0, 1)
            outputs = student.last(inputs)
            sounds = outputs[spoken, :SOUNDS]
            spectrum = (clean[asked][spoken] - student.mean[: BANDS + 2]) / student.spread[: BANDS + 2]
            # Rivals come from few runs, so that many share a voice and the voice does not give the answer away.
            some = slice(0, 2 * RIVALS, 2)
            likeness = functional.normalize(sounds[some]) @ functional.normalize(keys(wanted[some])).T
            loss = (
                0.3 * functional.cross_entropy(12 * likeness, torch.arange(len(likeness)))
                + 0.5 * functional.mse_loss(imitate(sounds), wanted)
                + 0.5 * functional.binary_cross_entropy_with_logits(outputs[:, SOUNDS], spoken.float())
                + 0.5 * functional.smooth_l1_loss(denoise(inputs)[spoken], spectrum)
            )
        loss.backward()
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        report(step, loss.item())
    return student.exported(frames[None, :_SCALING_FRAMES])
