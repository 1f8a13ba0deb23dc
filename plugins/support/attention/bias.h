/* The bias of an attention block: what its steps add to the scaled scores. */
#ifndef PLUGINS_SUPPORT_ATTENTION_BIAS_H
#define PLUGINS_SUPPORT_ATTENTION_BIAS_H

#include "support/attention/extent.h"

/* Why the block's steps cannot be written as one bias; or NULL. */
const char *why_no_bias(const struct attention_block *block);
/* Drafts the bias with all its rows and columns, and a rank of 4. NULL if the block has none.
 * With `avoids_lowest`, the lowest finite number is raised by one step wherever it occurs. */
pare_value *draft_bias(const struct extent *extent, bool avoids_lowest);

#endif
