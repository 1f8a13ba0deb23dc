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

echo "a moved copy uses its own library, plugins and pipelines"
mkdir -p moved/bin moved/share
cp "$prefix/bin/onnxpare" moved/bin
library=$(find "$prefix/lib" -maxdepth 2 -name libonnxpare.so.1)
libdir=$(dirname "moved${library#"$prefix"}")
mkdir -p "$libdir"
cp -R "$library"* "${library%/*}/onnxpare" "$libdir"
cp -R "$prefix/share/onnxpare" moved/share
mv "$libdir/onnxpare/fuse-conv-bn.so" "$libdir/onnxpare/only-here.so"
printf '[pipeline]\nenable = only-here\n' >moved/share/onnxpare/moved.ini
moved/bin/onnxpare --pipeline moved --print-pipeline | grep -q 'pass = only-here'
