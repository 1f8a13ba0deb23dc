/* What the files of shape rules share. Each ends in a table of its rules. */
#ifndef PLUGINS_OPS_SHAPES_RULES_H
#define PLUGINS_OPS_SHAPES_RULES_H

#include "ops/shapes/contents.h"
#include "ops/shapes/shape.h"

/* A table ends with a row of zeros. */
struct shape_rule {
    const char *domain;
    const char *names; /* separated by spaces */
    pare_status (*infer)(pare_inference *c, const pare_node *node);
};

extern const struct shape_rule attention_shape_rules[];
extern const struct shape_rule control_shape_rules[];
extern const struct shape_rule einsum_shape_rules[];
extern const struct shape_rule elementwise_shape_rules[];
extern const struct shape_rule generator_shape_rules[];
extern const struct shape_rule indexing_shape_rules[];
extern const struct shape_rule layer_shape_rules[];
extern const struct shape_rule movement_shape_rules[];
extern const struct shape_rule ml_shape_rules[];
extern const struct shape_rule packing_shape_rules[];
extern const struct shape_rule quantized_shape_rules[];
extern const struct shape_rule concat_split_shape_rules[];
extern const struct shape_rule reduction_shape_rules[];
extern const struct shape_rule resampling_shape_rules[];
extern const struct shape_rule reshape_shape_rules[];
extern const struct shape_rule sequence_shape_rules[];
extern const struct shape_rule signal_shape_rules[];
extern const struct shape_rule slice_shape_rules[];
extern const struct shape_rule window_shape_rules[];

/* These run before an operator's rule, and only report contradictions. */
extern const struct shape_rule operand_checks[];

/* The rule of an operator whose first output has the type of its first input. */
pare_status infer_same_type(pare_inference *c, const pare_node *node);

#endif
