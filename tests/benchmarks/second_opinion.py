"""Has Whisper transcribe the English that was joined for new `hotel` combinations. Needs the `training` extra.

Fails unless its word error rate is within 5 points of its rate on the target recordings.
"""

import argparse
import json
import sys
from pathlib import Path

import torch
from rapidfuzz.distance import Levenshtein
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from phrasebox.corpus.audio import FULL_SCALE, RATE, read_audio

MOST_POINTS = 5


def error_rate(model, processor, recordings):
    """In per cent of the words. Each recording is a path and what should be said in it."""
    errors = total = 0
    for path, parts in recordings:
        features = processor(read_audio(path, 30) / FULL_SCALE, sampling_rate=RATE, return_tensors="pt")
        with torch.inference_mode():
            tokens = model.generate(features.input_features, language="en", task="transcribe")
        texts = processor.decode(tokens[0], skip_special_tokens=True), " ".join(parts)
        heard, meant = (processor.tokenizer.normalize(text).split() for text in texts)
        if heard != meant:
            print(f'{Path(path).name}: "{" ".join(heard)}" for "{" ".join(meant)}"', file=sys.stderr)
        errors += Levenshtein.distance(heard, meant)
        total += len(meant)
    return round(100 * errors / total, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, help="the path of judge.py, which has the suites beside it")
    parser.add_argument("kept", type=Path, help="the folder given to `judge.py hotel --keep`")
    parser.add_argument("--model", default="openai/whisper-base")
    arguments = parser.parse_args()
    folder, log = arguments.judge.with_name("suites") / "hotel", arguments.kept / "hotel0/quiet.jsonl"
    if not (folder.is_dir() and log.is_file()):
        sys.exit(f"{folder} or {log} is missing. Run `judge.py hotel --keep {arguments.kept}` first.")
    suite = json.loads((folder / "suite.json").read_text())
    targets = dict.fromkeys(target for _, target in suite["books"][0]["pairs"])
    answers = [json.loads(line) for line in log.read_text().splitlines()]
    groups = {
        "new": [(each["output"], each["expect"]) for each in answers if each["kind"] == "new" and "output" in each],
        "recorded": [(folder / target, suite["words"][target]) for target in targets],
    }
    if not groups["new"]:
        sys.exit("No new combination was translated.")
    model = WhisperForConditionalGeneration.from_pretrained(arguments.model)
    processor = WhisperProcessor.from_pretrained(arguments.model)
    rates = {name: error_rate(model, processor, recordings) for name, recordings in groups.items()}
    print(json.dumps({name: {"sentences": len(groups[name]), "word_error_rate": rates[name]} for name in groups}))
    sys.exit(rates["new"] > rates["recorded"] + MOST_POINTS)


if __name__ == "__main__":
    main()
