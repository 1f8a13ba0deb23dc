"""Tries the forms of one model in the runtimes: do they give the right outputs, and how fast?"""

import hashlib
import time
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import numpy as np
import onnx
from isolation import JobError, isolated
from runtimes import PACKAGES, RUNTIMES, Feed

TOLERANCE = 2e-3  # of an output's largest magnitude
FEWEST_ROUNDS, MOST_ROUNDS, ROUND_SECONDS = 12, 200, 3


def difference(want: list[np.ndarray], got: list[np.ndarray]) -> str:
    """How the outputs differ, or nothing. Shapes do not count, as some runtimes drop axes of 1."""
    if [array.size for array in want] != [array.size for array in got]:
        return f"outputs of the shapes {[array.shape for array in got]}"
    for index, (wanted, found) in enumerate(zip(want, got)):
        limit = TOLERANCE * np.abs(wanted).max(initial=0) + 1e-5
        if not np.allclose(found.ravel(), wanted.ravel(), rtol=0, atol=limit):
            return f"other values in output {index}"
    return ""


def alternate(runtime: str, paths: list[Path], feed: Feed) -> np.ndarray:
    """The CPU seconds of each file in each round, without the first round, which warms up."""
    calls = [RUNTIMES[runtime](path, feed) for path in paths]
    rounds = []
    deadline = time.process_time() + ROUND_SECONDS
    while len(rounds) < (MOST_ROUNDS if time.process_time() < deadline else FEWEST_ROUNDS):
        seconds = np.zeros(len(calls))
        for index in np.random.permutation(len(calls)):
            start = time.process_time()
            calls[index]()
            seconds[index] = time.process_time() - start
        rounds.append(seconds)
    return np.array(rounds[1:])


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


class Trial:
    """NAME.onnx with its inputs in NAME.feeds0.npz. The cache keeps all that is not a timing."""

    def __init__(self, original: Path, cache: Path):
        feeds = original.with_suffix(".feeds0.npz")
        self.original = original
        self.feed = dict(np.load(feeds))
        self.cache = cache / f"{original.stem}-{digest(original)}-{digest(feeds)}"
        self.cache.mkdir(parents=True, exist_ok=True)

    @cached_property
    def want(self) -> list[np.ndarray]:
        return isolated(lambda: RUNTIMES["onnxruntime"](self.original, self.feed)())

    def slimmed(self) -> Path | None:
        """onnxslim's result, if it gives one."""
        path = self.cache / f"onnxslim-{version('onnxslim')}.onnx"

        def slim() -> None:
            import onnxslim

            onnx.save(onnxslim.slim(str(self.original)), path)

        try:
            if not path.exists():
                isolated(slim)
        except JobError:
            return None
        return path

    def fault(self, runtime: str, path: Path) -> str:
        """Why the runtime does not give the original's outputs with this file, or nothing."""
        record = self.cache / f"{runtime}-{version(PACKAGES[runtime])}-{digest(path)}.txt"
        if not record.exists():
            want = self.want
            try:
                text = isolated(lambda: difference(want, RUNTIMES[runtime](path, self.feed)()))
            except JobError as error:
                text = str(error)
            record.write_text(text)
        return record.read_text()

    def times(self, runtime: str, paths: list[Path]) -> tuple[float, dict[Path, float]]:
        """The first file's seconds, and the median of each file's ratios to it."""
        rounds = isolated(lambda: alternate(runtime, paths, self.feed))
        ratios = np.median(rounds / rounds[:, :1], axis=0)
        return float(np.median(rounds[:, 0])), dict(zip(paths, ratios))
