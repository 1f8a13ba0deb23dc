/* When a rewrite may change how floats are rounded. */
#ifndef PLUGINS_SUPPORT_GRAPH_ROUNDING_H
#define PLUGINS_SUPPORT_GRAPH_ROUNDING_H

#include <onnxpare/plugin.h>

/* Rejects if a rewrite may not change the last bit of `value`. */
pare_status require_free_last_bit(pare_match *m, const pare_value *value);
/* These commit a rewrite that may change the last bit of the root's first output, or reject. */
pare_status commit_reordered(pare_match *m);
pare_status commit_reordered_as(pare_match *m, pare_value *replacement);

/* Why a rewrite may not change which terms share an accumulator, in a reduction of `terms` to
 * `sum`; or NULL. Integers add up to the same in any order. */
const char *why_not_regroup(pare_match *m, const pare_value *terms, const pare_value *sum);
/* Rejects with that reason, if there is one. */
pare_status require_short_sum(pare_match *m, const pare_value *terms, const pare_value *sum);

#endif
