"""Use the vendor's kit with the onnxpare on PATH: try_kit.py FOLDER

The pipeline file and the plugin must make the same nodes, which compute what the original does.
"""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "e2e"))

import judge
from rules import RESIDUAL_BLOCK


def fused(*flags):
    subprocess.run(["onnxpare", "-q", "block.onnx", "kit.onnx", *flags], check=True)
    judge.assert_equivalent("block.onnx", "kit.onnx", tolerance=1e-3)
    return judge.operators(judge.load("kit.onnx"))["ConvAct"]


if __name__ == "__main__":
    kit = Path(sys.argv[1])
    judge.save(RESIDUAL_BLOCK, "block.onnx")
    assert fused("--pipeline", kit / "acme.ini") == 3
    plugin = ["--plugin-dir", kit, "--enable", "acme-conv-act"]
    assert fused(*plugin, "--set", "acme-conv-act.as-function=yes") == 3
