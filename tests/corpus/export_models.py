#!/usr/bin/env python3
"""Export the open model corpus: export_models.py OUT_DIR [NAME...]

Weights are seeded and random; nothing is downloaded. Beside each NAME.onnx go
NAME.feeds0.npz and, for dynamic models, feeds1 and feeds2 at other sizes.
"""

import os

os.environ.update(HF_HUB_OFFLINE="1", YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false")

import sys
import tempfile
import traceback
import warnings
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort
import torch
from torch import Tensor, nn

Inputs = dict[str, Tensor]
Axes = dict[str, dict[int, str]]
Feeds = list[dict[str, np.ndarray]]
Builder = Callable[[Path], Feeds]  # writes the model, returns inputs for it

BATCH: Axes = {"x": {0: "batch"}}
BATCH_HW: Axes = {"x": {0: "batch", 2: "height", 3: "width"}}
TOKENS: Axes = {name: {0: "batch", 1: "seq"} for name in ("input_ids", "attention_mask")}


class Call(nn.Module):
    """Gives a model a flat signature: forward(*args) is fn(model, *args)."""

    def __init__(self, model: nn.Module, fn: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self.fn = model, fn

    def forward(self, *args: Tensor) -> Any:
        return self.fn(self.model, *args)


def fit_batch_norm(norm: nn.Module, args: tuple[Tensor]) -> None:
    """Sets statistics near the observed ones, so that the input signal reaches the output."""
    var, mean = torch.var_mean(args[0].transpose(0, 1).flatten(1), dim=1)
    norm.running_mean.copy_(mean + 0.1 * var.sqrt() * torch.randn_like(mean))
    norm.running_var.copy_(var * torch.empty_like(var).uniform_(0.8, 1.25) + 0.1 * var.mean())


@torch.no_grad()
def randomize(model: nn.Module) -> None:
    """Makes all parameters distinct. A model with BatchNorm must take one image batch."""
    for name, p in model.named_parameters():
        if p.squeeze().dim() > 1 or (p.dim() > 1 and name.endswith("weight")):
            p.normal_(0, p[0].numel() ** -0.5)
        elif name.endswith(("weight", "gamma", "layer_scale")):
            p.uniform_(0.5, 1.2)
        else:
            p.add_(0.1 * torch.randn_like(p))
    hooks = [
        m.register_forward_pre_hook(fit_batch_norm)
        for m in model.eval().modules()
        if isinstance(m, nn.BatchNorm2d)
    ]
    if hooks:
        model(images((8, 256, 256))[0]["x"])
    for hook in hooks:
        hook.remove()


def drop_stack_traces(graph: onnx.GraphProto) -> None:
    """They hold paths of the exporting machine."""
    for node in graph.node:
        for entry in [e for e in node.metadata_props if e.key.endswith("stack_trace")]:
            node.metadata_props.remove(entry)
        for attribute in node.attribute:
            drop_stack_traces(attribute.g)


def export(
    path: Path,
    model: nn.Module,
    samples: list[Inputs],
    opset: int,
    axes: Axes | None = None,
    outputs: Sequence[str] = ("y",),
    dynamo: bool = False,
    **options: Any,
) -> Feeds:
    """Exports with samples[0]. `outputs` names the results, `axes` the dynamic axes."""
    first = samples[0]
    if not isinstance(model, torch.jit.ScriptModule):
        randomize(model)
    if dynamo:
        model = Call(model, lambda m, *args: m(*args)).eval()
        options["external_data"] = False
        if axes:
            options["dynamic_shapes"] = {"args": tuple(axes.get(name) for name in first)}
    else:
        options["dynamic_axes"] = axes
    with torch.no_grad():
        torch.onnx.export(
            model,
            tuple(first.values()),
            str(path),
            input_names=list(first),
            verbose=False,
            output_names=list(outputs),
            opset_version=opset,
            dynamo=dynamo,
            **options,
        )
    if dynamo:
        proto = onnx.load(path)
        drop_stack_traces(proto.graph)
        onnx.save(proto, path)
    return [{k: v.numpy() for k, v in s.items()} for s in samples]


def images(*sizes: tuple[int, int, int]) -> list[Inputs]:
    """Noise over smooth blobs, which survive pooling."""
    return [
        {
            "x": nn.functional.interpolate(torch.randn(n, 3, 5, 5), (h, w), mode="bilinear")
            + 0.7 * torch.randn(n, 3, h, w)
        }
        for n, h, w in sizes
    ]


def tokens(batch: int, seq: int, past: int = 0) -> Inputs:
    """The second sentence is padded on the right, and the third on the left."""
    mask = torch.ones(batch, past + seq, dtype=torch.int64)
    mask[1:2, -2:] = 0
    mask[2:, :3] = 0
    return {"input_ids": torch.randint(3, 1000, (batch, seq)), "attention_mask": mask}


def vision(
    name: str,
    opset: int,
    dynamic: bool = False,
    side: int = 224,
    model_args: dict[str, Any] | None = None,
    **options: Any,
) -> Builder:
    """A torchvision classifier, or a timm one if the name starts with 'timm/'."""

    def build(path: Path) -> Feeds:
        if name.startswith("timm/"):
            from timm import create_model as create
        else:
            from torchvision.models import get_model as create
        model = create(name.removeprefix("timm/"), **(model_args or {}))
        samples = images(*[(n, side, side) for n in ((2, 1, 3) if dynamic else (1,))])
        return export(path, model, samples, opset, BATCH if dynamic else None, **options)

    return build


def yolo(config: str, opset: int) -> Builder:
    def build(path: Path) -> Feeds:
        from ultralytics import YOLO

        net = YOLO(config)
        samples = images((2, 320, 320), (1, 640, 640), (3, 224, 352))
        randomize(net.model)
        net.model.pt_path = str(path.with_suffix(".pt"))  # decides the name of the result
        net.export(
            format="onnx", dynamic=True, simplify=False, opset=opset, imgsz=320, device="cpu"
        )
        return [{"images": s["x"].numpy()} for s in samples]

    return build


def encoder(path: Path, model: nn.Module, opset: int, **options: Any) -> Feeds:
    flat = Call(model, lambda m, ids, mask: m(input_ids=ids, attention_mask=mask)[0])
    return export(
        path, flat, [tokens(2, 16), tokens(1, 128), tokens(3, 7)], opset, TOKENS, **options
    )


def decoder(path: Path, model: nn.Module, opset: int, **options: Any) -> Feeds:
    """A causal language model with its key/value cache as inputs and outputs."""
    from transformers import DynamicCache

    cfg = model.config
    heads = getattr(cfg, "num_key_value_heads", cfg.num_attention_heads)
    width = cfg.hidden_size // cfg.num_attention_heads
    slots = [f"{i}.{kind}" for i in range(cfg.num_hidden_layers) for kind in ("key", "value")]

    def step(
        m: nn.Module, ids: Tensor, mask: Tensor, positions: Tensor, *past: Tensor
    ) -> tuple[Tensor, ...]:
        cache = DynamicCache.from_legacy_cache(tuple(zip(past[::2], past[1::2])))
        out = m(
            input_ids=ids,
            attention_mask=mask,
            position_ids=positions,
            past_key_values=cache,
            use_cache=True,
        )
        return out.logits, *(t for pair in out.past_key_values.to_legacy_cache() for t in pair)

    def sample(batch: int, seq: int, past: int) -> Inputs:
        return (
            tokens(batch, seq, past)
            | {"position_ids": torch.arange(past, past + seq).repeat(batch, 1)}
            | {f"past.{s}": torch.randn(batch, heads, past, width) for s in slots}
        )

    axes = TOKENS | {
        "attention_mask": {0: "batch", 1: "total"},
        "position_ids": {0: "batch", 1: "seq"},
    }
    axes |= {f"past.{s}": {0: "batch", 2: "past"} for s in slots}
    axes |= {f"present.{s}": {0: "batch", 2: "total"} for s in slots} | {
        "logits": {0: "batch", 1: "seq"}
    }
    return export(
        path,
        Call(model, step),
        [sample(2, 5, 7), sample(1, 1, 33), sample(3, 12, 0)],
        opset,
        axes,
        ["logits", *(f"present.{s}" for s in slots)],
        **options,
    )


def vit(path: Path) -> Feeds:
    from transformers import ViTConfig, ViTForImageClassification

    cfg = ViTConfig(hidden_size=192, num_attention_heads=3, intermediate_size=768, num_labels=1000)
    samples = images((2, 224, 224), (1, 224, 224), (3, 224, 224))
    return export(
        path, Call(ViTForImageClassification(cfg), lambda m, x: m(x).logits), samples, 14, BATCH
    )


def bert(path: Path) -> Feeds:
    from transformers import BertConfig, BertModel

    flat = Call(BertModel(BertConfig()), lambda m, *args: m(*args, return_dict=False))
    samples = [
        tokens(n, s) | {"token_type_ids": torch.randint(2, (n, s))}
        for n, s in ((2, 16), (1, 128), (3, 7))
    ]
    axes = (
        TOKENS
        | {name: {0: "batch", 1: "seq"} for name in ("token_type_ids", "hidden")}
        | {"pooled": {0: "batch"}}
    )
    return export(path, flat, samples, 14, axes, ["hidden", "pooled"])


def gpt2(path: Path) -> Feeds:
    from transformers import GPT2Config, GPT2LMHeadModel

    return decoder(
        path, GPT2LMHeadModel(GPT2Config(vocab_size=4096, n_embd=256, n_layer=6, n_head=4)), 14
    )


def llama(opset: int, **options: Any) -> Builder:
    def build(path: Path) -> Feeds:
        from transformers import LlamaConfig, LlamaForCausalLM

        cfg = LlamaConfig(
            vocab_size=4096,
            hidden_size=256,
            intermediate_size=688,
            num_hidden_layers=4,
            num_attention_heads=8,
            num_key_value_heads=2,
        )
        return decoder(path, LlamaForCausalLM(cfg), opset, **options)

    return build


def whisper(path: Path) -> Feeds:
    from transformers import WhisperConfig, WhisperModel

    model = Call(WhisperModel(WhisperConfig(decoder_layers=1)).encoder, lambda m, x: m(x)[0])
    return export(path, model, [{"x": torch.randn(n, 80, 3000)} for n in (2, 1, 3)], 17, BATCH)


class LoopLstm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(32, 48, num_layers=2, bidirectional=True, batch_first=True)
        self.mix, self.up, self.down = nn.Linear(96, 64), nn.Linear(64, 64), nn.Linear(64, 64)
        self.norm = nn.LayerNorm(64)

    def forward(self, x: Tensor) -> Tensor:
        seq = self.mix(self.lstm(x)[0])
        state = torch.zeros(x.size(0), 64)
        for t in range(seq.size(1)):
            step = seq[:, t] + state
            if bool(step[0, t % 64] > 0):
                state = torch.tanh(self.up(step))
            else:
                state = self.norm(
                    self.down(step.view(step.size(0), 8, 8).transpose(1, 2).reshape(-1, 64))
                )
        return state


def loop_lstm(path: Path) -> Feeds:
    samples = [{"x": torch.randn(n, t, 32)} for n, t in ((2, 9), (1, 20), (3, 4))]
    model = LoopLstm()
    randomize(model)
    return export(path, torch.jit.script(model), samples, 16, {"x": {0: "batch", 1: "time"}})


def sklearn_pipeline(path: Path) -> Feeds:
    from skl2onnx import to_onnx
    from sklearn import (
        compose,
        decomposition,
        ensemble,
        impute,
        linear_model,
        neural_network,
        pipeline,
        preprocessing,
    )

    def rows(n: int) -> np.ndarray:
        return np.hstack([np.random.randn(n, 8), np.random.randint(4, size=(n, 2))]).astype(
            np.float32
        )

    numeric = pipeline.make_pipeline(
        impute.SimpleImputer(), preprocessing.StandardScaler(), decomposition.PCA(6)
    )
    columns = compose.make_column_transformer(
        (numeric, list(range(8))), (preprocessing.OneHotEncoder(), [8, 9])
    )
    voters = [
        ("linear", linear_model.LogisticRegression()),
        ("forest", ensemble.RandomForestClassifier(20, max_depth=5)),
        ("mlp", neural_network.MLPClassifier((32, 16))),
    ]
    model = pipeline.make_pipeline(
        columns, ensemble.VotingClassifier(voters, voting="soft", flatten_transform=False)
    )
    x = rows(400)
    model.fit(x, (x[:, 0] > 0).astype(int) + (x[:, 1] + x[:, 8] > 1))
    onnx.save(
        to_onnx(model, x[:1], "pipeline", target_opset={"": 17, "ai.onnx.ml": 3}), path
    )  # ends in ZipMap
    return [{"X": rows(n)} for n in (8, 1, 50)]


def qdq_cnn(path: Path) -> Feeds:
    from onnxruntime import quantization as q

    source = path.with_suffix(".float.onnx")
    feeds = vision("mobilenet_v2", 13, True, 96, {"width_mult": 0.5, "num_classes": 100})(source)
    batches = iter(feeds)

    class Reader(q.CalibrationDataReader):
        def get_next(self) -> dict[str, np.ndarray] | None:
            return next(batches, None)

    q.quantize_static(source, path, Reader(), quant_format=q.QuantFormat.QDQ, per_channel=True)
    return feeds


def fp16_deit(path: Path) -> Feeds:
    from timm import create_model

    samples = [{"x": torch.randn(n, 3, 224, 224).half()} for n in (2, 1, 3)]
    return export(path, create_model("deit_tiny_patch16_224", depth=4).half(), samples, 17, BATCH)


MODELS: dict[str, Builder] = {
    "resnet50": vision("resnet50", 13, do_constant_folding=False),
    "mobilenet_v3_small": vision("mobilenet_v3_small", 13),
    "shufflenet_v2": vision("shufflenet_v2_x1_0", 12, dynamic=True),
    "tf_efficientnet_b0": vision("timm/tf_efficientnet_b0", 13),
    "swin_t": vision("swin_t", 17, dynamic=True),
    "vit": vit,
    "yolov8n": yolo("yolov8n.yaml", 17),
    "bert_base": bert,
    "gpt2_past": gpt2,
    "llama_ts": llama(17),
    "llama_dynamo": llama(18, dynamo=True),
    "llama_dynamo_raw": llama(18, dynamo=True, optimize=False),
    "whisper_encoder": whisper,
    "loop_lstm": loop_lstm,
    "sklearn_pipeline": sklearn_pipeline,
    "qdq_cnn": qdq_cnn,
    "fp16_deit": fp16_deit,
}


def write(name: str, build: Builder, out: Path) -> None:
    """Builds one model and keeps the feeds it runs on. The .onnx file appears last."""
    seed = zlib.crc32(name.encode())
    torch.manual_seed(seed)
    np.random.seed(seed)
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        path = Path(scratch, f"{name}.onnx")
        feeds = build(path)
        runner = ort.InferenceSession(path, options)
        peaks: list[float] = []
        for feed in feeds:
            feed = {i.name: feed[i.name] for i in runner.get_inputs()}
            try:
                results = [
                    r for r in runner.run(None, feed) if isinstance(r, np.ndarray) and r.size
                ]
                peak = float(np.max([np.abs(r).max() for r in results]))
                if not np.isfinite(peak):
                    raise ValueError("output is not finite")
            except Exception as error:
                print(f"{name}: dropped a feed: {error}", file=sys.stderr)
                continue
            np.savez(out / f"{name}.feeds{len(peaks)}.npz", **feed)
            peaks.append(peak)
        if not peaks:
            raise RuntimeError("the model runs on none of its feeds")
        path.rename(out / path.name)
    print(f"{name}: ok, {len(peaks)} feeds, largest output {max(peaks):.3g}", flush=True)


def main(models: dict[str, Builder]) -> int:
    if len(sys.argv) < 2 or set(sys.argv[2:]) - set(models):
        sys.exit(f"usage: {sys.argv[0]} OUT_DIR [NAME...]\nnames: {' '.join(models)}")
    warnings.simplefilter("ignore")
    ort.set_default_logger_severity(3)
    out, status = Path(sys.argv[1]), 0
    out.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or models:
        if not (out / f"{name}.onnx").exists():
            try:
                write(name, models[name], out)
            except Exception:
                print(f"{name}: FAILED\n{traceback.format_exc()}", file=sys.stderr, flush=True)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(MODELS))
