"""Does each runtime like the result as well as the original? Prints a table in Markdown.

    matrix.py FOLDER [NAME...] [OPTION...] [-- FLAG...]

FOLDER holds NAME.onnx with its inputs in NAME.feeds0.npz, and each FLAG goes to $ONNXPARE.
Some converters send usage reports, so run this without a network. docs/runtimes.md explains the
cells. The exit status is 1 if one is BROKEN or SLOWER.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from runtimes import RUNTIMES

from trial import Trial, digest

ROOT = Path(__file__).resolve().parents[2]
ONNXPARE = os.environ.get("ONNXPARE", ROOT / "build/onnxpare")
MARGIN = 1.05
NOISY_SECONDS = 1e-3  # a shorter run never counts as slower
ATTEMPTS = 3


def optimize(original: Path, flags: list[str], scratch: Path) -> Path:
    """The result, named by its contents, so that equal results are tried once."""
    result = scratch / "result.onnx"
    subprocess.run([ONNXPARE, "-q", original, result, *flags], check=True)
    return result.rename(scratch / f"{digest(result)}.onnx")


def timed(trial: Trial, runtime: str, paths: list[Path]) -> dict[Path, str]:
    """The time of each result over the original's. A result must keep up with the file before it,
    or, if that is the original, with the slower of the original and onnxslim's result."""
    rivals = {path: [before] for before, path in zip(paths, paths[1:])}
    peer = trial.slimmed()
    if peer and not trial.fault(runtime, peer):
        rivals[paths[1]].append(peer)
        paths = [*paths, peer]

    slower = set(rivals)
    for _ in range(ATTEMPTS):
        seconds, ratios = trial.times(runtime, paths)
        limits = {path: MARGIN * max(map(ratios.get, rivals[path])) for path in slower}
        slower = {
            path for path in slower if seconds > NOISY_SECONDS and ratios[path] > limits[path]
        }
        if not slower:
            break
    return {path: f"{ratios[path]:.2f}" + " SLOWER" * (path in slower) for path in rivals}


def cell(trial: Trial, runtime: str, results: list[Path], options: argparse.Namespace) -> str:
    """What becomes of each result. It must work if the original or an earlier result does."""
    working, texts = [], {}
    for path in dict.fromkeys([trial.original, *results]):
        fault = trial.fault(runtime, path)
        if fault:
            texts[path] = "BROKEN" if working else "-"
        else:
            working.append(path)
            texts[path] = "ok" if trial.original in working else "mended"
        if fault and (working or options.verbose):
            print(f"{trial.original.stem}, {runtime}, {path.name}: {fault}", file=sys.stderr)

    if options.time and trial.original in working and len(working) > 1:
        texts |= timed(trial, runtime, working)
    return " / ".join(texts[path] for path in results)


def row(trial: Trial, options: argparse.Namespace, flags: list[str]) -> dict[str, str]:
    if options.pin:
        shapes = [f"{name}:{','.join(map(str, array.shape))}" for name, array in trial.feed.items()]
        flags = [*flags, "--input-shapes", *(shape for shape in shapes if shape[-1] != ":")]

    cells = {}
    with tempfile.TemporaryDirectory() as scratch:
        default = optimize(trial.original, flags, Path(scratch))
        for runtime in options.runtimes:
            results = [default]
            if options.targets:
                tuned = [*flags, "--pipeline", runtime]
                results.append(optimize(trial.original, tuned, Path(scratch)))
            cells[runtime] = cell(trial, runtime, results, options)
    return cells


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_table(options: argparse.Namespace, flags: list[str], cache: Path) -> list[str]:
    """Returns the faults."""
    folder = options.folder.resolve()
    paths = [folder / f"{name}.onnx" for name in options.names] or sorted(folder.glob("*.onnx"))
    faults, idle = [], set(options.runtimes)
    print_row("Model", *options.runtimes)
    print("|---" * (1 + len(options.runtimes)) + "|")
    for path in paths:
        cells = row(Trial(path, cache), options, flags)
        print_row(path.stem, *cells.values())
        for runtime, text in cells.items():
            if "BROKEN" in text or "SLOWER" in text:
                faults.append(f"{path.stem} in {runtime}: {text}")
            if text.strip("-/ "):
                idle.discard(runtime)
    return faults + [f"{runtime} ran no model" for runtime in sorted(idle)]


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--runtimes", nargs="+", choices=RUNTIMES, default=list(RUNTIMES))
    parser.add_argument("--targets", action="store_true", help="also try each one's own pipeline")
    parser.add_argument("--time", action="store_true", help="also compare the CPU times")
    parser.add_argument("--pin", action="store_true", help="fix the inputs' shapes in the results")
    parser.add_argument("--cache", type=Path, help="a folder that keeps verdicts between runs")
    parser.add_argument("--verbose", action="store_true", help="say why each - is one")
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options = parser.parse_args(arguments[:split])

    with tempfile.TemporaryDirectory() as scratch:
        cache = (options.cache or Path(scratch)).resolve()
        faults = print_table(options, arguments[split + 1 :], cache)
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main(sys.argv[1:])
