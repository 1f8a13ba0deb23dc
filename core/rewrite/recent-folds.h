/* The last few folds that made a large tensor out of little, as a mask is made in each layer. An
 * equal fold takes the same tensor, so it is computed and stored once. */
#ifndef CORE_REWRITE_RECENT_FOLDS_H
#define CORE_REWRITE_RECENT_FOLDS_H

#include "ir/ir.h"

enum { MAX_RECENT_FOLDS = 32, MAX_FOLD_INPUTS = 8 };

/* Holds the result and the small inputs. Large inputs are only compared by their address. */
struct fold {
    const pare_node *node;
    const pare_tensor *inputs[MAX_FOLD_INPUTS];
    const pare_tensor *result;
};

struct recent_folds {
    struct fold items[MAX_RECENT_FOLDS]; /* the last used comes first */
    size_t count;
};

/* The result of a node that does the same to the same constants, or NULL. */
const pare_tensor *recent_folds_find(struct recent_folds *folds, const pare_node *node);
/* Remembers the node's result, if another node may well have the same. */
void recent_folds_add(struct recent_folds *folds, const pare_node *node, const pare_tensor *result);
void recent_folds_free(struct recent_folds *folds);

#endif
