/* Operators that store codes of a few bits in bytes or words, and read them back. */
#include "ops/shapes/packing.h"

#include "ops/shapes/rules.h"

bool packing_of(const pare_node *node, struct packing *packing)
{
    int64_t bits = pare_node_int(node, "bits", 0);
    int64_t radix = pare_node_int(node, "radix", 0);
    int64_t group_size = pare_node_int(node, "group_size", 0);
    if (bits >= 1 && bits <= 8 && radix == 0 && group_size == 0) {
        *packing = (struct packing){INT64_C(1) << bits, 1, bits};
        return true;
    }
    if (bits != 0 || radix < 2 || radix > 256 || group_size < 1)
        return false;

    int64_t combinations = 1;
    for (int64_t i = 0; i < group_size; i++) {
        if (__builtin_mul_overflow(combinations, radix, &combinations))
            return false;
    }
    *packing = (struct packing){radix, group_size, 0};
    for (int64_t largest = combinations - 1; largest > 0; largest /= 2)
        packing->group_bits++;
    return true;
}

static pare_dim word_count(const pare_node *node, pare_dim codes, pare_dtype word)
{
    struct packing packing;
    if (!packing_of(node, &packing) || (word != PARE_UINT8 && word != PARE_UINT32))
        return pare_dim_unknown();

    pare_dim groups = pare_dim_ceil_div(codes, pare_dim_of(packing.group_size));
    pare_dim bits = pare_dim_mul(groups, pare_dim_of(packing.group_bits));
    return pare_dim_ceil_div(bits, pare_dim_of((int64_t)pare_dtype_bits(word)));
}

/* The result is like the input but for the length of its axis. */
static pare_status infer_with_length(pare_inference *c, const pare_node *node, pare_dtype dtype,
                                     pare_dim length)
{
    struct shape shape = shape_of_input(node, 0);
    int64_t axis = pare_node_int(node, "axis", -1);
    pare_status status = resolve_axis(c, &shape, &axis);
    shape_set(&shape, axis, length);
    return status == PARE_OK ? infer_shape(c, 0, dtype, &shape) : status;
}

static pare_status infer_pack(pare_inference *c, const pare_node *node)
{
    pare_dtype word = dtype_of_attribute(node, "output_type", PARE_UINT8);
    pare_dim codes = dim_of_input(node, 0, pare_node_int(node, "axis", -1));
    return infer_with_length(c, node, word, word_count(node, codes, word));
}

static pare_status infer_unpack(pare_inference *c, const pare_node *node)
{
    return infer_with_length(c, node, PARE_UINT8, dim_of_operand(node, "count"));
}

static pare_status infer_dequantize_packed(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_operand(node, "shape");
    if (shape.rank < 1)
        shape.rank = PARE_UNKNOWN;
    return infer_shape(c, 0, dtype_of_attribute(node, "output_dtype", PARE_FLOAT), &shape);
}

const struct shape_rule packing_shape_rules[] = {
    {"", "DequantizePacked", infer_dequantize_packed},
    {"", "Pack", infer_pack},
    {"", "Unpack", infer_unpack},
    {0},
};
