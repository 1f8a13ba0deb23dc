#!/usr/bin/env python3
"""Download published models from the Hugging Face hub: download_models.py OUT_DIR [NAME...]

Beside each NAME.onnx go seeded inputs of several sizes, NAME.feedsN.npz, as check.py reads them.
Needs the package huggingface_hub.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download


def sentence_feeds(generator):
    for shape in ((2, 16), (1, 128), (3, 7)):
        mask = np.ones(shape, np.int64)
        mask[1:2, -2:] = 0
        mask[2:, :3] = 0
        yield {
            "input_ids": generator.integers(1000, 20000, shape),
            "attention_mask": mask,
            "token_type_ids": generator.integers(2, size=shape),
        }


def piper_feeds(generator):
    """The scales are noise, length and duration noise: without noise the voice is repeatable."""
    for length in (12, 31, 5):
        yield {
            "input": generator.integers(1, 120, (1, length)),
            "input_lengths": np.array([length]),
            "scales": np.array([0, 1, 0], np.float32),
        }


def kokoro_feeds(generator):
    for length in (8, 15):
        yield {
            "input_ids": np.pad(generator.integers(1, 150, (1, length)), ((0, 0), (1, 1))),
            "style": generator.normal(0, 0.1, (1, 256)).astype(np.float32),
            "speed": np.ones(1, np.float32),
        }


MINILM = "Xenova/all-MiniLM-L6-v2"
MODELS = {
    "minilm": (MINILM, "onnx/model.onnx", sentence_feeds),
    "minilm_quantized": (MINILM, "onnx/model_quantized.onnx", sentence_feeds),
    "piper_ljspeech": (
        "rhasspy/piper-voices",
        "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
        piper_feeds,
    ),
    "kokoro": ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx", kokoro_feeds),
}


def download(name, folder):
    repository, file, make_feeds = MODELS[name]
    shutil.copyfile(hf_hub_download(repository, file), folder / f"{name}.onnx")
    for number, feeds in enumerate(make_feeds(np.random.default_rng(0))):
        np.savez(folder / f"{name}.feeds{number}.npz", **feeds)


def main(argv):
    if not argv or set(argv[1:]) - set(MODELS):
        sys.exit(f"{__doc__}\nnames: {' '.join(MODELS)}")
    folder, failed = Path(argv[0]), False
    folder.mkdir(parents=True, exist_ok=True)
    for name in argv[1:] or MODELS:
        try:
            download(name, folder)
            print(f"{name}: ok", flush=True)
        except Exception as error:
            print(f"{name}: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
