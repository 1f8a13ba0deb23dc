/* Nodes that can work on transposed operands, and then give the transposed result. */
#ifndef PLUGINS_MERGE_TRANSPOSES_LAYOUT_H
#define PLUGINS_MERGE_TRANSPOSES_LAYOUT_H

#include "support/axes/permutation.h"

/* Whether the node is one of those, with one output, of this rank. */
bool suits_any_layout(pare_match *m, const pare_node *node, int rank);
/* How many of its inputs, from the first, are data and so must be transposed. */
size_t data_input_count(const pare_node *node);
/* Drafts such a node, with its axes and pads permuted. The caller sets its data inputs. */
pare_node *draft_permuted(pare_match *m, const pare_node *node,
                          const struct permutation *permutation);

#endif
