CFLAGS ?= -O2 -Wall -Wextra

acme-conv-relu.so: acme-conv-relu.c
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -fPIC -fvisibility=hidden -o $@ $< \
		$$(pkg-config --cflags --libs onnxpare)

# Afterwards `onnxpare --pipeline acme` works from any folder.
plugindir = $(DESTDIR)$(shell pkg-config --variable=plugindir onnxpare)
pipelinedir = $(DESTDIR)$(shell pkg-config --variable=pipelinedir onnxpare)

install: acme-conv-relu.so
	install -d $(plugindir) $(pipelinedir)
	install acme-conv-relu.so $(plugindir)
	sed '/^plugin-dir/d' pipeline.ini >$(pipelinedir)/acme.ini

uninstall:
	rm -f $(plugindir)/acme-conv-relu.so $(pipelinedir)/acme.ini

clean:
	rm -f acme-conv-relu.so

.PHONY: install uninstall clean
