#!/usr/bin/env python3
"""Measure the Python package beside the command and onnxslim. It prints a Markdown table.

From path to path, the time is that of the whole process. From ModelProto to ModelProto, it is that
of the call alone. Memory is the whole process's peak, so it includes the loaded ModelProto. Each
figure is the median of --repeat runs, which take turns.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench import print_heading, print_row

BY_PATH = "import sys, onnxpare; onnxpare.optimize(*sys.argv[1:])"
BY_PROTO = """import sys, time, onnx, {0}
model = onnx.load(sys.argv[1])
start = time.perf_counter(), time.process_time()
slimmed = {0}.slim(model)
print(time.perf_counter() - start[0], time.process_time() - start[1])"""


def measure(command):
    """Seconds, CPU seconds and megabytes. A command that prints times has measured them itself."""
    start = time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "%U %S %M", *command], capture_output=True, text=True, check=True
    )
    seconds = time.perf_counter() - start
    user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    times = list(map(float, done.stdout.split())) or [seconds, user + system]
    return *times, kilobytes * 1024 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--python", default=sys.executable, help="one with onnxpare and onnx")
    parser.add_argument("--peers", required=True, help="a Python with onnxslim")
    parser.add_argument("--repeat", type=int, default=5)
    options = parser.parse_args()

    locate = "from onnxpare._installation import COMMAND; print(COMMAND)"
    command = subprocess.check_output([options.python, "-c", locate], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "out.onnx")
        calls = {
            "The command": [command, "-q", options.model, target],
            "`optimize`, path to path": [options.python, "-c", BY_PATH, options.model, target],
            "`onnxpare.slim`": [options.python, "-c", BY_PROTO.format("onnxpare"), options.model],
            "`onnxslim.slim`": [options.peers, "-c", BY_PROTO.format("onnxslim"), options.model],
        }
        runs = {name: [] for name in calls}
        for _ in range(options.repeat):
            for name, call in calls.items():
                runs[name].append(measure(call))
                target.unlink(missing_ok=True)

    print_heading("Call", "Seconds", "CPU seconds", "Peak MB")
    for name, figures in runs.items():
        seconds, cpu_seconds, megabytes = map(statistics.median, zip(*figures))
        print_row(name, f"{seconds:.2f}", f"{cpu_seconds:.2f}", f"{megabytes:.0f}")


if __name__ == "__main__":
    main()
