#!/bin/sh
# usage: folders.sh PREFIX SYSCONFDIR
# Drops a vendor's and an administrator's files into an installation, and takes them out again.
# It writes there, so `make installcheck` leaves it to CI.
set -eu

prefix=$1
site=$2/onnxpare
work=$(mktemp -d)
cp -R "$prefix/share/doc/onnxpare/examples/." "$work"
cd "$work"
trap 'make -s -C vendor-plugin uninstall; rm -rf "$work"' EXIT
export PATH="$prefix/bin:$PATH" PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
unset MAKEFLAGS ONNXPARE_PLUGIN_PATH

echo "a vendor's .so and .ini are found by name"
make -s -C vendor-plugin install clean
onnxpare -q --pipeline acme sample.onnx fused.onnx
grep -q com.acme fused.onnx

echo "an administrator's pipeline comes first, and may include the one that it hides"
mkdir -p "$site"
printf '[pipeline]\ninclude = acme\ndisable = acme-conv-relu\n' >"$site/acme.ini"
onnxpare -q --pipeline acme sample.onnx plain.onnx
rm "$site/acme.ini"
onnxpare -q sample.onnx default.onnx
cmp default.onnx plain.onnx
