"""Acme's plugin and pipeline for onnxpare, which finds them in this folder."""
