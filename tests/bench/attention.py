#!/usr/bin/env python3
"""Measure what becomes of attention. Each command prints a Markdown table.

usage: attention.py decode|blocks FOLDER [NAME...] [-- FLAG...]

FOLDER holds NAME.onnx and NAME.feedsN.npz. The command is $ONNXPARE, and FLAGs go to it.
"""

import argparse
import collections
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import judge
from bench import optimizing_session, print_heading, print_row, time_pairs

PROMPTS = ([0, 0, 0, 504, 3575, 282, 314], [6403, 1980, 253, 655, 28, 665, 436])
NEW_TOKENS = 12


def step_feed(sample, tokens, mask):
    """A decoder's inputs for these new tokens, with a cache for the rest of the mask."""
    (batch, count), total = tokens.shape, mask.shape[1]
    positions = np.maximum(mask.cumsum(axis=1) - 1, 0)[:, -count:]
    feed = {"input_ids": tokens, "attention_mask": mask, "position_ids": positions}
    generator = np.random.default_rng(0)
    for name, array in sample.items():
        if name.startswith("past"):
            shape = batch, array.shape[1], total - count, array.shape[3]
            feed[name] = generator.standard_normal(shape, np.float32).astype(array.dtype)
    return {name: feed[name] for name in sample}


def generate(session, sample):
    """The likeliest tokens after a left-padded batch of prompts, from an empty cache."""
    tokens = np.array(PROMPTS) % 2048
    mask, cache, chosen = (tokens > 0).astype(np.int64), [], []
    slots = [port.name for port in session.get_inputs() if port.name.startswith("past")]
    for _ in range(NEW_TOKENS):
        logits, *cache = session.run(
            None, step_feed(sample, tokens, mask) | dict(zip(slots, cache))
        )
        tokens = logits[:, -1:].argmax(axis=-1)
        mask = np.pad(mask, ((0, 0), (0, 1)), constant_values=1)
        chosen.append(tokens.tolist())
    return chosen


def ratio(sessions, sample, new, cached, pairs):
    feed = step_feed(sample, np.full((1, new), 7), np.ones((1, cached + new), np.int64))
    times = time_pairs(sessions, feed, pairs)
    low, middle, high = statistics.quantiles(after / before for before, after in zip(*times))
    return f"{middle:.2f} ({low:.2f} to {high:.2f})"


def bench_decode(options, flags, target):
    """the time of one token and of a prefill in onnxruntime, as a share of the original's"""
    steps = f"One token, {options.cached} cached", f"Prefill of {options.prefill}"
    print_heading("Model", *steps, "Generated tokens")
    for source in judge.stored_models(options.folder, options.names):
        sample = judge.stored_feeds(source)[0]
        if "attention_mask" not in sample or not any(name.startswith("past") for name in sample):
            continue
        judge.run(source, target, "-q", *flags)
        sessions = [optimizing_session(model, False) for model in (source, target)]
        decoding = ratio(sessions, sample, 1, options.cached, options.pairs)
        prefill = ratio(sessions, sample, options.prefill, 0, options.pairs)
        before, after = (generate(session, sample) for session in sessions)
        print_row(source.stem, decoding, prefill, "same" if before == after else "OTHER")


def count_operators(path):
    return collections.Counter(node.op_type for node in judge.nodes(judge.load(path).graph))


def bench_blocks(options, flags, target):
    """how many attention blocks become one node; a Softmax that is left may be a classifier's"""
    print_heading("Model", "Attention", "Softmax left", "RotaryEmbedding", "Nodes")
    for source in judge.stored_models(options.folder, options.names):
        if count_operators(source)["Softmax"]:
            judge.run(source, target, "-q", *flags)
            counts = count_operators(target)
            figures = (counts[op] for op in ("Attention", "Softmax", "RotaryEmbedding"))
            print_row(source.stem, *figures, counts.total())


def main(argv):
    split = argv.index("--") if "--" in argv else len(argv)
    parser = argparse.ArgumentParser(usage=__doc__)
    benches = {"decode": bench_decode, "blocks": bench_blocks}
    parser.add_argument("command", choices=benches)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--cached", type=int, default=2000)
    parser.add_argument("--prefill", type=int, default=256)
    parser.add_argument("--pairs", type=int, default=30)
    options = parser.parse_args(argv[:split])
    with tempfile.TemporaryDirectory() as scratch:
        benches[options.command](options, argv[split + 1 :], Path(scratch, "out.onnx"))


if __name__ == "__main__":
    main(sys.argv[1:])
