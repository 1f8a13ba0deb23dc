"""Two builds write the same bytes for the cases that fire: same_bytes.py COMMAND OTHER-COMMAND..."""

import subprocess
import sys
import tempfile
from pathlib import Path

import onnx.parser

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import judge

cases = sorted((judge.ROOT / "tests/cases").rglob("fire-*.onnxtxt"))[:: judge.STRIDE]
different = []
with tempfile.TemporaryDirectory() as scratch:
    for case in cases:
        model = judge.save(onnx.parser.parse_model(case.read_text()), Path(scratch, "in.onnx"))
        first, second = (
            subprocess.run([*command, "-q", model, "-"], capture_output=True, check=True).stdout
            for command in (sys.argv[1:2], sys.argv[2:])
        )
        if first != second:
            different.append(str(case))
print(f"{len(different)} of {len(cases)} cases differ", *different, sep="\n")
sys.exit(bool(different))
