/* What an Attention adds to its scores: its mask, and -inf for each key that a query may not see.
 */
#ifndef PLUGINS_LOWER_ATTENTION_BIAS_H
#define PLUGINS_LOWER_ATTENTION_BIAS_H

#include <onnxpare/plugin.h>

enum attention_input { QUERY, KEY, VALUE, MASK, PAST_KEY, PAST_VALUE, VALID_LENGTHS };

/* Binds "bias" and "lowest", which is -inf. False when the node has no bias. */
bool bind_attention_bias(pare_match *m, const pare_node *node, pare_dtype dtype);
/* Whether the bias may hide every key from some query. */
bool may_hide_all_keys(const pare_node *node);

#endif
