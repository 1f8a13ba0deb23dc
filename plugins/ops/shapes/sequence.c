/* Sequences and optionals. A sequence's type holds what all its elements have in common. */
#include "ops/shapes/rules.h"

/* How many insertions and erasures a sequence's length is traced through. */
enum { MAX_CHANGES = 64 };

static const pare_type *type_of_input(const pare_node *node, size_t input)
{
    return pare_value_type(pare_node_input(node, input));
}

static pare_status infer_sequence_of(pare_inference *c, const pare_type *element)
{
    return pare_infer_type(c, 0, pare_sequence_type(pare_inference_model(c), element));
}

static pare_status infer_empty(pare_inference *c, const pare_node *node)
{
    pare_dtype dtype = dtype_of_attribute(node, "dtype", PARE_FLOAT);
    return infer_sequence_of(c,
                             pare_tensor_type(pare_inference_model(c), dtype, PARE_UNKNOWN, NULL));
}

static pare_status infer_construct(pare_inference *c, const pare_node *node)
{
    const pare_type *element = type_of_input(node, 0);
    for (size_t i = 1; i < pare_node_input_count(node); i++)
        element = either_type(pare_inference_model(c), element, type_of_input(node, i));
    return infer_sequence_of(c, element);
}

static pare_status infer_insert(pare_inference *c, const pare_node *node)
{
    const pare_type *added = type_of_input(node, 1);
    if (pare_node_is(pare_value_producer(pare_node_input(node, 0)), "SequenceEmpty"))
        return infer_sequence_of(c, added);
    const pare_type *others = pare_type_element(type_of_input(node, 0));
    return infer_sequence_of(c, either_type(pare_inference_model(c), others, added));
}

static pare_status infer_element(pare_inference *c, const pare_node *node)
{
    return pare_infer_type(c, 0, pare_type_element(type_of_input(node, 0)));
}

/* The length that all pieces of a SplitToSequence have, if they do. */
static pare_dim common_length(const pare_node *node, pare_dim size)
{
    struct contents lengths;
    if (!contents_read(pare_node_input(node, 1), &lengths) || lengths.count == 0)
        return pare_dim_unknown();

    pare_dim first = lengths.items[0];
    if (pare_value_rank(pare_node_input(node, 1)) == 0 &&
        !pare_dim_is(pare_dim_mod(size, first), 0))
        return pare_dim_unknown();
    for (int i = 1; i < lengths.count; i++) {
        if (!pare_dim_same(first, lengths.items[i]))
            return pare_dim_unknown();
    }
    return first;
}

static pare_status infer_split_to_sequence(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    int64_t axis = pare_node_int(node, "axis", 0);
    bool keeps_axis = pare_node_int(node, "keepdims", 1) != 0;
    if (!pare_node_input(node, 1) && keeps_axis)
        shape_set(&shape, axis, pare_dim_of(1));
    else if (!pare_node_input(node, 1))
        shape_remove(&shape, axis);
    else if (keeps_axis || pare_value_rank(pare_node_input(node, 1)) == 1)
        shape_set(&shape, axis, common_length(node, shape_at(&shape, axis)));
    else
        shape.rank = PARE_UNKNOWN; /* runtimes differ on whether `keepdims` then counts */

    return infer_sequence_of(c, pare_tensor_type(pare_inference_model(c), dtype_of_input(node, 0),
                                                 shape.rank, shape.dims));
}

static pare_dim first_length(const pare_node *maker)
{
    if (pare_node_is(maker, "SequenceEmpty|SequenceConstruct"))
        return pare_dim_of((int64_t)pare_node_input_count(maker));
    if (!pare_node_is(maker, "SplitToSequence"))
        return pare_dim_unknown();

    const pare_value *split = pare_node_input(maker, 1);
    pare_dim size = dim_of_input(maker, 0, pare_node_int(maker, "axis", 0));
    if (!split)
        return size;
    if (pare_value_rank(split) == 0)
        return pare_dim_ceil_div(size, dim_of_operand(maker, "split"));
    return pare_value_dim(split, 0);
}

static pare_dim sequence_length(const pare_value *sequence)
{
    const pare_node *maker = pare_value_producer(sequence);
    int64_t added = 0;
    for (int i = 0; i < MAX_CHANGES && pare_node_is(maker, "SequenceInsert|SequenceErase"); i++) {
        added += pare_node_is(maker, "SequenceInsert") ? 1 : -1;
        maker = pare_value_producer(pare_node_input(maker, 0));
    }
    return pare_dim_add(first_length(maker), pare_dim_of(added));
}

static pare_status infer_length(pare_inference *c, const pare_node *node)
{
    struct shape scalar = {0};
    struct contents contents = {1, {sequence_length(pare_node_input(node, 0))}};
    return infer_filled(c, 0, PARE_INT64, &scalar, &contents);
}

static pare_status infer_concat_from_sequence(pare_inference *c, const pare_node *node)
{
    const pare_type *element = pare_type_element(type_of_input(node, 0));
    struct shape shape = shape_of_type(element);
    pare_dim length = sequence_length(pare_node_input(node, 0));
    int64_t axis = pare_node_int(node, "axis", INT64_MAX);
    if (pare_node_int(node, "new_axis", 0))
        shape_insert(&shape, axis, length);
    else
        shape_set(&shape, axis, pare_dim_mul(length, shape_at(&shape, axis)));
    return infer_shape(c, 0, pare_type_dtype(element), &shape);
}

static pare_status infer_optional(pare_inference *c, const pare_node *node)
{
    const pare_type *element =
        pare_node_input(node, 0) ? type_of_input(node, 0) : pare_node_type(node, "type");
    return pare_infer_type(c, 0, pare_optional_type(pare_inference_model(c), element));
}

static pare_status infer_has_element(pare_inference *c, const pare_node *node)
{
    struct shape scalar = {0};
    struct contents contents = {.count = 1};
    pare_kind kind = pare_type_kind(type_of_input(node, 0));
    if (!pare_node_input(node, 0))
        contents.items[0] = pare_dim_of(0);
    else if (kind == PARE_KIND_TENSOR || kind == PARE_KIND_SEQUENCE)
        contents.items[0] = pare_dim_of(1);
    return infer_filled(c, 0, PARE_BOOL, &scalar, &contents);
}

static pare_status infer_get_element(pare_inference *c, const pare_node *node)
{
    bool is_optional = pare_type_kind(type_of_input(node, 0)) == PARE_KIND_OPTIONAL;
    return is_optional ? infer_element(c, node) : infer_same_type(c, node);
}

const struct shape_rule sequence_shape_rules[] = {
    {"", "ConcatFromSequence", infer_concat_from_sequence},
    {"", "Optional", infer_optional},
    {"", "OptionalGetElement", infer_get_element},
    {"", "OptionalHasElement", infer_has_element},
    {"", "SequenceAt", infer_element},
    {"", "SequenceConstruct", infer_construct},
    {"", "SequenceEmpty", infer_empty},
    {"", "SequenceErase", infer_same_type},
    {"", "SequenceInsert", infer_insert},
    {"", "SequenceLength", infer_length},
    {"", "SplitToSequence", infer_split_to_sequence},
    {0},
};
