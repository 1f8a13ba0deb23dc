#!/bin/sh
# Freezes the public headers, and the example plugin written for them, as tests/abi/vN.
# Run it for the release that introduces ABI version N. A released snapshot never changes.
set -eu
cd "$(dirname "$0")/../.."

version=$(sed -n 's/^#define PARE_NEWEST_ABI_VERSION //p' include/onnxpare/base.h)
frozen=tests/abi/v$version
rm -rf "$frozen"
mkdir -p "$frozen/onnxpare"
cp include/onnxpare/*.h "$frozen/onnxpare/"
cp docs/examples/vendor-plugin/acme-conv-relu.c "$frozen/"
echo "wrote $frozen"
