#!/usr/bin/env python3
"""Export published models as optimum does: export_optimum.py OUT_DIR [NAME...]

What optimum writes goes to the folder OUT_DIR/NAME. Each model in it gets a link
OUT_DIR/NAME_PART.onnx and seeded inputs, so that check.py takes OUT_DIR.
Needs the package optimum-onnx, beside the environment of export_models.py.
"""

import sys
from pathlib import Path

import numpy as np
import onnx

# The repository, and optimum's task.
MODELS = {
    "smollm2": ("HuggingFaceTB/SmolLM2-135M-Instruct", "text-generation-with-past"),
    "distilgpt2": ("distilbert/distilgpt2", "text-generation-with-past"),
    "t5_small": ("google-t5/t5-small", "text2text-generation-with-past"),
    "whisper_tiny": ("openai/whisper-tiny", "automatic-speech-recognition-with-past"),
}
PARTS = {"model": "", "encoder_model": "_encoder", "decoder_model_merged": "_decoder"}
# The batch, the new tokens and the cached ones. The second sentence of a batch is left-padded.
STEPS = ((2, 6, 0), (1, 1, 33), (3, 1, 9))
SOURCE_LENGTH = 11
AUDIO_FRAMES = 1500


def size_of(dim, sizes):
    return dim.dim_value if dim.HasField("dim_value") else sizes[dim.dim_param]


def make_feeds(name, inputs, batch, new, past, generator):
    source = AUDIO_FRAMES if name.startswith("whisper") else SOURCE_LENGTH
    sizes = {
        "batch_size": batch,
        "sequence_length": new,
        "decoder_sequence_length": new,
        "past_sequence_length": past,
        "past_decoder_sequence_length": past,
        "past_sequence_length + sequence_length": past + new,
        "encoder_sequence_length": source,
        "encoder_sequence_length / 2": source,
        "encoder_sequence_length_out": source,
        "feature_size": 80,
        "nb_max_frames": 2 * AUDIO_FRAMES,
    }
    feeds = {}
    for value in inputs:
        shape = [size_of(dim, sizes) for dim in value.type.tensor_type.shape.dim]
        if value.name == "use_cache_branch":
            array = np.array([past > 0])
        elif value.name.endswith("attention_mask"):
            array = np.ones(shape, np.int64)
            array[1:, :3] = 0
        elif value.name.endswith("position_ids") or value.name == "cache_position":
            array = np.broadcast_to(np.arange(past, past + new), shape)
        elif value.name == "input_ids":
            array = generator.integers(3, 1000, shape)
        else:
            array = generator.normal(0, 0.5, shape).astype(np.float32)
        feeds[value.name] = array
    return feeds


def export(name, out):
    if not (out / name).exists():
        from optimum.exporters.onnx import main_export

        repository, task = MODELS[name]
        main_export(repository, out / name, task=task, do_validation=False)
    for part, suffix in PARTS.items():
        model = out / name / f"{part}.onnx"
        if not model.exists():
            continue
        link = out / f"{name}{suffix}.onnx"
        link.unlink(missing_ok=True)
        link.hardlink_to(model)
        inputs = onnx.load(model).graph.input
        generator = np.random.default_rng(0)
        for number, step in enumerate(STEPS):
            feeds = make_feeds(name, inputs, *step, generator)
            np.savez(link.with_suffix(f".feeds{number}.npz"), **feeds)


def main(argv):
    if not argv or set(argv[1:]) - set(MODELS):
        sys.exit(f"{__doc__}\nnames: {' '.join(MODELS)}")
    for name in argv[1:] or MODELS:
        export(name, Path(argv[0]))
        print(f"{name}: ok", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
