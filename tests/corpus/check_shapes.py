#!/usr/bin/env python3
"""Check what is inferred of real models, before and after they are optimized.

usage: check_shapes.py FOLDER [NAME...]

FOLDER is as for check.py. At each feed, every inferred dim and symbolic element in the main graph
is evaluated, and must equal what onnxruntime produces for that value.
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import facts
import judge


def report(label, path, feeds):
    """Print the model's line, and return whether all is well."""
    comparisons = facts.compare(path, feeds)
    checked = sum(comparison.checked for comparison in comparisons)
    faults = [fault for comparison in comparisons for fault in comparison.faults]
    print(f"{label:36} {len(feeds)} feeds {checked:7} checked {len(faults):5} wrong", flush=True)
    for fault in faults[:5]:
        print(f"    {fault}")
    return checked > 0 and not faults


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    good = True
    for source in judge.stored_models(options.folder, options.names):
        feeds = judge.stored_feeds(source)
        good &= report(source.stem, source, feeds)
        with tempfile.TemporaryDirectory() as work:
            target = Path(work, "out.onnx")
            judge.run(source, target, "-q")
            good &= report(f"{source.stem}, optimized", target, feeds)
    return int(not good)


if __name__ == "__main__":
    sys.exit(main())
