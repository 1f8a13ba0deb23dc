"""Run exporters with the installed onnxpare in onnxslim's place: check_exporters.py FOLDER [NAME...]

Each exports a model with seeded weights twice, with and without slimming. The slimmed one must
have fewer nodes and give the same outputs.
"""

import os
import sys
from pathlib import Path

os.environ.update(HF_HUB_OFFLINE="1", YOLO_OFFLINE="1", ULTRALYTICS_SKIP_REQUIREMENTS_CHECKS="1")

import torch

import onnxpare

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import judge


def export_with_ultralytics(folder, is_slimmed):
    from ultralytics import YOLO

    torch.manual_seed(0)
    os.chdir(folder)
    path = YOLO("yolo11n.yaml").export(format="onnx", imgsz=96, dynamic=True, simplify=is_slimmed)
    return folder / path


def export_with_optimum(folder, is_slimmed):
    from optimum.exporters.onnx import convert
    from transformers import BertConfig, BertModel

    torch.manual_seed(0)
    config = BertConfig(hidden_size=64, num_hidden_layers=2, num_attention_heads=4, vocab_size=99)
    model = BertModel(config).eval()
    convert.is_onnxslim_available = lambda: True
    convert.onnx_export_from_model(model, folder, task="feature-extraction", slim=is_slimmed)
    return folder / "model.onnx"


def feeds_for(model):
    feeds = judge.random_feeds(model, {"height": 64, "width": 96, "sequence_length": 7})
    return {name: value % 2 if value.dtype.kind == "i" else value for name, value in feeds.items()}


EXPORTS = {"ultralytics": export_with_ultralytics, "optimum": export_with_optimum}


def main(root, names):
    sys.modules["onnxslim"] = onnxpare
    for name in names or EXPORTS:
        paths = []
        for is_slimmed in (False, True):
            folder = root / name / ("slimmed" if is_slimmed else "plain")
            folder.mkdir(parents=True, exist_ok=True)
            paths.append(EXPORTS[name](folder, is_slimmed))
        plain, slimmed = paths
        # ultralytics only logs a failure, and then keeps the plain model.
        assert judge.count(slimmed) < judge.count(plain)
        judge.assert_equivalent(plain, slimmed, feeds_for(plain))
        print(f"{name}: {judge.count(plain)} nodes became {judge.count(slimmed)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2:])
