## One build for the whole tree. Each folder lists its files in its own local.am.

AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPARE_ABI_VERSION=2 \
	-I$(srcdir)/include -I$(srcdir)/core -Icore -I$(srcdir)/plugins \
	-DPARE_PLUGINDIR='"$(pkglibdir)"' \
	-DPARE_DATADIR='"$(pkgdatadir)"' \
	-DPARE_SYSCONFDIR='"$(sysconfdir)/$(PACKAGE)"' \
	$(PROTOBUF_C_CFLAGS) $(INIH_CFLAGS) $(CMOCKA_CFLAGS)

## Without fused multiply-adds, folded constants have the same bytes on every processor.
AM_CFLAGS = -std=c11 -pthread -fPIC -fvisibility=hidden -ffp-contract=off -Wall -Wextra \
	-ffunction-sections $(TUNING_CFLAGS)

if WERROR
AM_CFLAGS += -Werror
strict_ldflags = $(NO_UNDEFINED_LDFLAGS)
endif

CLEANFILES =
EXTRA_DIST = LICENSE README.md bootstrap .ci/install-packages pyproject.toml python
noinst_LTLIBRARIES =

include core/local.am
include plugins/local.am
include docs/local.am
include tests/local.am

dist_pkgdata_DATA = \
	conf/default.ini \
	conf/minimal.ini \
	conf/mnn.ini \
	conf/ncnn.ini \
	conf/none.ini \
	conf/onnxruntime.ini \
	conf/onnxslim-names.ini \
	conf/opencv.ini \
	conf/openvino.ini \
	conf/pre-quantize.ini \
	conf/tract.ini

## The library looks for uninstalled/ beside itself, so the build tree runs as it is.
all-local: $(plugins)
	$(AM_V_at)rm -rf .libs/uninstalled && $(MKDIR_P) .libs/uninstalled/plugins
	$(AM_V_at)$(LN_S) '$(abs_srcdir)/conf' .libs/uninstalled/conf
	$(AM_V_at)$(LN_S) `printf '../../../%s\n' $(plugins)` .libs/uninstalled/plugins

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/conf/onnxpare.bash '$(DESTDIR)$(completiondir)/onnxpare'

uninstall-local: uninstall-plugins
	rm -f '$(DESTDIR)$(completiondir)/onnxpare'

clean-local:
	rm -rf .libs/uninstalled test-plugins

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -r {} +

EXTRA_DIST += conf/onnxpare.bash
