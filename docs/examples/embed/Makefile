CFLAGS ?= -O2 -Wall -Wextra

# The run path lets the program find a library outside the system's folders.
embed: embed.c
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< $$(pkg-config --cflags --libs onnxpare) \
		-Wl,-rpath,$$(pkg-config --variable=libdir onnxpare)

clean:
	rm -f embed

.PHONY: clean
