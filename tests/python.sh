#!/bin/sh
# Runs $PYTHON with these arguments, or exits with the status that means "skipped".

if ! "$PYTHON" -c 'import onnx, onnxruntime, pytest' 2>/dev/null; then
    echo "skipped: $PYTHON lacks onnx, onnxruntime or pytest; ./bootstrap check installs them"
    exit 77
fi

# One test runs on each core, and the source tree stays as it is.
export OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=1
exec "$PYTHON" "$@"
