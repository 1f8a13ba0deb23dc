#!/usr/bin/env python3
"""Export architectures that are not in the corpus: export_others.py OUT_DIR [NAME...]

They show how the passes do on models that they were not written for. The files are laid out as
those of export_models.py.
"""

import sys
from pathlib import Path
from typing import Any

import export_models as corpus
from export_models import Builder, Feeds, vision

SMALL = {
    "vocab_size": 2048,
    "hidden_size": 128,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "intermediate_size": 256,
}


def transformer(kind: str, auto_class: str, **config: Any) -> Any:
    import transformers

    return getattr(transformers, auto_class).from_config(
        transformers.AutoConfig.for_model(kind, **SMALL | config)
    )


def encoder(kind: str, opset: int, dynamo: bool = False, **config: Any) -> Builder:
    def build(path: Path) -> Feeds:
        return corpus.encoder(path, transformer(kind, "AutoModel", **config), opset, dynamo=dynamo)

    return build


def decoder(kind: str, opset: int, dynamo: bool = False, **config: Any) -> Builder:
    def build(path: Path) -> Feeds:
        model = transformer(kind, "AutoModelForCausalLM", **config)
        return corpus.decoder(path, model, opset, dynamo=dynamo)

    return build


def t5_encoder(path: Path) -> Feeds:
    return corpus.encoder(path, transformer("t5", "AutoModel", d_ff=256).encoder, 14)


MODELS: dict[str, Builder] = {
    "albert": encoder("albert", 14),
    "convnext": vision("timm/convnext_atto", 17, dynamic=True),
    "deberta_v2": encoder("deberta-v2", 14, relative_attention=True, pos_att_type=["p2c", "c2p"]),
    "densenet": vision("densenet121", 13, dynamic=True),
    "distilbert_dynamo": encoder("distilbert", 18, dynamo=True, hidden_dim=256),
    "edgenext": vision("timm/edgenext_xx_small", 17, dynamic=True, side=256),
    "gemma": decoder("gemma", 17, num_key_value_heads=1, head_dim=32),
    "ghostnet": vision("timm/ghostnet_100", 13, dynamic=True),
    "gpt_neox": decoder("gpt_neox", 14),
    "mobilevit": vision("timm/mobilevit_xxs", 14, dynamic=True, side=256),
    "mpnet": encoder("mpnet", 14),
    "opt": decoder("opt", 14, ffn_dim=256),
    "phi3_dynamo": decoder("phi3", 18, dynamo=True, pad_token_id=0),
    "pvt_v2": vision("timm/pvt_v2_b0", 17, dynamic=True),
    "qwen2": decoder("qwen2", 17, num_key_value_heads=2),
    "regnet_dynamo": vision("regnet_y_400mf", 18, dynamic=True, dynamo=True),
    "roberta": encoder("roberta", 17),
    "t5_encoder": t5_encoder,
    "yolo11n_seg": corpus.yolo("yolo11n-seg.yaml", 17),
}

if __name__ == "__main__":
    sys.exit(corpus.main(MODELS))
