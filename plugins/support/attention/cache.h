/* Caches: the keys or values of earlier tokens, to which a Concat adds those of the new ones. */
#ifndef PLUGINS_SUPPORT_ATTENTION_CACHE_H
#define PLUGINS_SUPPORT_ATTENTION_CACHE_H

#include <onnxpare/plugin.h>

/* The Concat of two parts along the length that makes a [batch, heads, length, size]; else NULL. */
pare_node *cache_concat_of(const pare_value *value);
/* Whether transposed keys come from such a Concat, perhaps repeated. They can then be 1 long, and
 * broadcast, only if the cache is empty. */
bool grows_a_cache(const pare_value *keys);

#endif
