AC_PREREQ([2.69])
AC_INIT([onnxpare], [1.1.0])
AC_CONFIG_SRCDIR([include/onnxpare/plugin.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])

# Autoconf tidies up with `rm -f core ...`, meaning a core dump. Here that name is a folder.
rm() {
  if test "$1 $2" = "-f core"; then shift 2; set -- -f "$@"; fi
  command rm "$@"
}

AM_INIT_AUTOMAKE([1.14 foreign subdir-objects nostdinc tar-ustar -Wall -Wno-override])
AM_SILENT_RULES([yes])

AC_PROG_CC
# The default flags, "cru", make today's ar warn.
: "${AR_FLAGS:=cr}"
AC_SUBST([ARFLAGS], [$AR_FLAGS])
AM_PROG_AR
AC_PROG_LN_S
LT_INIT([disable-static])

dnl Libraries and tools that the build needs.

PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
PKG_CHECK_MODULES([PROTOBUF_C], [libprotobuf-c >= 1.3])
PKG_CHECK_MODULES([INIH], [inih])
AC_CHECK_HEADER([ltdl.h], [],
  [AC_MSG_ERROR([libltdl is missing: install libltdl-dev or libtool-ltdl-devel])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_PROGS([PROTOC], [protoc-c protoc])
AS_IF([test -z "$PROTOC"], [AC_MSG_ERROR([protoc-c is missing: install protobuf-c-compiler])])

dnl What differs between linkers. core/base/system.h has what differs between C libraries.

# The way from bindir to libdir, such as ../lib.
expand() (
  test "$prefix" = NONE && prefix=$ac_default_prefix
  test "$exec_prefix" = NONE && exec_prefix=$prefix
  eval "folder=\"$[]1\"" && eval "echo \"$folder\""
)
from=`expand "$bindir"` to=`expand "$libdir"` up=
while test -n "$from" && test "${to#"$from"/}" = "$to"; do
  case $from in */*) from=${from%/*} ;; *) from= ;; esac
  up=../$up
done
to_libdir=$up${to#"$from"/}

AS_CASE([$host_os],
  [darwin*], [
    PLUGIN_LIBS=.libs/libonnxpare.dylib
    RELOCATABLE_LDFLAGS="-Wl,-rpath,@loader_path/$to_libdir"],
  [
    # Distributions want libc linked even where a plugin calls nothing of it.
    PLUGIN_LIBS=-Wl,--as-needed,.libs/libonnxpare.so,-lm,--no-as-needed
    RELOCATABLE_LDFLAGS="'-Wl,-rpath,\$\$ORIGIN/$to_libdir'"
    EXPORT_LDFLAGS='-Wl,--version-script=$(srcdir)/core/libonnxpare.map -Wl,-Bsymbolic-functions'
    NO_UNDEFINED_LDFLAGS=-Wl,-z,defs])
AC_SUBST([PLUGIN_LIBS])
AC_SUBST([RELOCATABLE_LDFLAGS])
AC_SUBST([EXPORT_LDFLAGS])
AC_SUBST([NO_UNDEFINED_LDFLAGS])

dnl Nobody replaces the library's public functions, so it may inline its own calls of them. A run
dnl is too short to gain by binding a function at its first call, so calls go without that stub.
dnl And the C library clears a few hundred bytes faster than the `rep stos` that gcc would inline.

TUNING_CFLAGS=
saved_CFLAGS=$CFLAGS
for flag in -fno-semantic-interposition -fno-plt -mstringop-strategy=libcall; do
  AC_MSG_CHECKING([whether the compiler takes $flag])
  CFLAGS="$flag -Werror"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([extern int number;])],
    [AC_MSG_RESULT([yes]); TUNING_CFLAGS="$TUNING_CFLAGS $flag"], [AC_MSG_RESULT([no])])
done
CFLAGS=$saved_CFLAGS
AC_SUBST([TUNING_CFLAGS])

dnl A run maps over a hundred plugins. With these flags each takes fewer mappings and symbols.

AC_MSG_CHECKING([whether the linker can make compact plugins])
PLUGIN_LDFLAGS='-nostartfiles -Wl,-z,noseparate-code,-z,now,--as-needed,--gc-sections'
saved_LDFLAGS=$LDFLAGS
LDFLAGS="-shared $PLUGIN_LDFLAGS -Wl,--fatal-warnings $LDFLAGS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([])], [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no]); PLUGIN_LDFLAGS=])
LDFLAGS=$saved_LDFLAGS
AC_SUBST([PLUGIN_LDFLAGS])

dnl Where --model-check looks for ONNX Runtime when it runs. The build needs nothing from there.

AC_ARG_WITH([onnxruntime],
  [AS_HELP_STRING([--with-onnxruntime=PREFIX],
    [have --model-check look for ONNX Runtime in PREFIX/lib before the system's folders])])
AS_CASE([$with_onnxruntime],
  [""|no], [ONNXRUNTIME_PREFIX=],
  [yes], [ONNXRUNTIME_PREFIX=/usr],
  [/*], [ONNXRUNTIME_PREFIX=$with_onnxruntime],
  [ONNXRUNTIME_PREFIX=$PWD/$with_onnxruntime])
model_check=no
AS_IF([test -n "$ONNXRUNTIME_PREFIX"], [
  ONNXRUNTIME_DEFINE="-DONNXRUNTIME_PREFIX='\"$ONNXRUNTIME_PREFIX\"'"
  # Only the tests and the linter use the header. Each distributor has its own place for it.
  for folder in include include/onnxruntime include/onnxruntime/core/session; do
    AS_IF([test -f "$ONNXRUNTIME_PREFIX/$folder/onnxruntime_c_api.h"],
      [ONNXRUNTIME_CFLAGS="-isystem $ONNXRUNTIME_PREFIX/$folder" model_check=yes])
  done
])
AC_SUBST([ONNXRUNTIME_PREFIX])
AC_SUBST([ONNXRUNTIME_DEFINE])
AC_SUBST([ONNXRUNTIME_CFLAGS])
AC_SUBST([model_check])

dnl What only the tests need. Without it they skip.

PKG_CHECK_MODULES([CMOCKA], [cmocka], [cmocka=yes], [cmocka=no])
AM_CONDITIONAL([CMOCKA], [test "$cmocka" = yes])
AC_ARG_VAR([PYTHON], [a Python with the packages of tests/requirements.txt, for the tests])
: "${PYTHON:=python3}"

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [make errors of warnings and of undefined symbols])])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

AC_ARG_WITH([bash-completion-dir],
  [AS_HELP_STRING([--with-bash-completion-dir=DIR],
    [where the completion goes @<:@DATADIR/bash-completion/completions@:>@])],
  [completiondir=$withval], [completiondir='${datadir}/bash-completion/completions'])
AC_SUBST([completiondir])

AC_CONFIG_FILES([Makefile core/onnxpare.pc])
AC_OUTPUT

AC_MSG_NOTICE([prefix: $prefix; tests of --model-check: $model_check; unit tests: $cmocka])
