/* A MatMul of two thin float matrices, such as those of a LoRA. The result is far larger than they
 * are, so it is lazy. */
#ifndef PLUGINS_OPS_EVALUATE_LOW_RANK_H
#define PLUGINS_OPS_EVALUATE_LOW_RANK_H

#include "ops/evaluate/evaluation.h"

bool has_low_rank(const struct evaluation *e);
const pare_tensor *low_rank_product(struct evaluation *e);

#endif
