#!/bin/sh
# Uses an installed onnxpare from a scratch folder, as a vendor and an application would.
# `make installcheck` sets bindir, pkgconfigdir, docdir, srcdir and PYTHON.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$docdir/examples/." "$work"
chmod -R u+w "$work"
cd "$work"
export PATH="$bindir:$PATH" PKG_CONFIG_PATH="$pkgconfigdir"
unset MAKEFLAGS ONNXPARE_PLUGIN_PATH

echo "the installed command finds its plugins and pipelines"
onnxpare -q sample.onnx optimized.onnx
grep -q BatchNormalization sample.onnx
grep -q BatchNormalization optimized.onnx && exit 1

echo "the vendor's plugin builds, and its pipeline finds it"
make -s -C vendor-plugin
onnxpare -q --pipeline vendor-plugin/pipeline.ini sample.onnx fused.onnx
grep -q com.acme fused.onnx

echo "the vendor's kit fuses, as a pipeline file and as a plugin"
# shellcheck disable=SC2046,SC2086 # the flags are lists of words
${CC:-cc} ${CFLAGS-} -shared -fPIC vendor-kit/acme-conv-act.c -o vendor-kit/acme-conv-act.so \
    $(pkg-config --cflags --libs onnxpare) ${LDFLAGS-}
sh "$srcdir/tests/python.sh" "$srcdir/tests/install/try_kit.py" vendor-kit || [ $? = 77 ]

echo "the embedding program builds, and writes what the command writes"
make -s -C embed
embed/embed sample.onnx embedded.onnx
cmp optimized.onnx embedded.onnx
embed/embed <sample.onnx | cmp optimized.onnx -

echo "the commands of the guides work"
for guide in plugins weights embedding; do
    sh "$srcdir/tests/python.sh" "$srcdir/tests/install/follow_guide.py" "$srcdir/docs/$guide.md" ||
        [ $? = 77 ]
done
