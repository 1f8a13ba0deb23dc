/* Elementwise operators with several operands, which broadcast. */
#include "ops/evaluate/selection.h"

#include <math.h>
#include <string.h>

/* Combines the sources from left to right. */
struct formula {
    enum operation operation;
    pare_dtype operands; /* the type to compute in */
    pare_dtype result;
    size_t source_count;
    bool averages;
    bool clips; /* the second operation is MINIMUM */
};

/* A power of integers goes through doubles, here as in runtimes. It must come out exact. */
static bool are_exact_integers(const number *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(numbers[i].real) < 0x1p53) || numbers[i].real != trunc(numbers[i].real))
            return false;
    }
    return true;
}

static bool compute(const struct chunk *chunk)
{
    const struct formula *formula = chunk->context;
    pare_dtype wide = wide_dtype(formula->operands);
    if (!read_chunk(chunk, 0, wide, chunk->a))
        return false;

    for (size_t i = 1; i < formula->source_count; i++) {
        enum operation operation = formula->clips && i == 2 ? MINIMUM : formula->operation;
        if (!read_chunk(chunk, i, wide, chunk->b) ||
            !combine(operation, formula->operands, chunk->a, chunk->b, chunk->count))
            return false;
    }
    for (size_t i = 0; formula->averages && i < chunk->count; i++)
        chunk->a[i].real /= (double)formula->source_count;
    if (formula->operation == POWER && !pare_dtype_is_float(formula->result) &&
        !are_exact_integers(chunk->a, chunk->count))
        return false;
    return pare_convert(wide, chunk->a, formula->result, chunk->out, chunk->count);
}

/* Before opset 7, attributes said how to line up operands of different shapes. */
static bool broadcasts_as_today(const struct evaluation *e, const pare_tensor *operand)
{
    struct extent shape = extent_of(operand);
    return pare_node_opset(e->node) >= 7 || extent_count(&shape) == 1 ||
           extents_equal(&shape, &e->shape);
}

static bool broadcast_operands(struct evaluation *e, const pare_tensor **operands, size_t count)
{
    if (!spend(e, (double)e->count * (double)count))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!operands[i] || !pare_dtype_is_ordinary(pare_tensor_dtype(operands[i])))
            return refuse(e, "it is not evaluated for this element type");
        if (!broadcasts_as_today(e, operands[i]))
            return refuse(e, "it broadcasts in the way of opset 6");
        operands[i] = broadcast_to(e, operands[i], &e->shape);
        if (!operands[i])
            return false;
    }
    return true;
}

static const pare_tensor *apply(struct evaluation *e, const struct formula *formula,
                                const pare_tensor **operands)
{
    if (!broadcast_operands(e, operands, formula->source_count))
        return NULL;

    bool is_ieee = pare_dtype_is_float(formula->result) && formula->operation <= DIVIDE;
    struct recipe recipe = {.compute = compute,
                            .sources = operands,
                            .source_count = formula->source_count,
                            .context = formula,
                            .context_size = sizeof *formula,
                            .may_be_undefined = !is_ieee};
    return derive(e, &recipe);
}

static struct formula formula_of(const struct evaluation *e, enum operation operation)
{
    return (struct formula){.operation = operation,
                            .operands = pare_tensor_dtype(e->x),
                            .result = e->dtype,
                            .source_count = pare_node_input_count(e->node)};
}

static const pare_tensor *apply_to_inputs(struct evaluation *e, struct formula formula)
{
    const pare_tensor **operands = reserve(e, formula.source_count, sizeof *operands);
    if (!operands)
        return NULL;
    for (size_t i = 0; i < formula.source_count; i++)
        operands[i] = input_tensor(e, i);
    return apply(e, &formula, operands);
}

static const pare_tensor *plain(struct evaluation *e)
{
    return apply_to_inputs(e, formula_of(e, e->variant));
}

static const pare_tensor *mod(struct evaluation *e)
{
    bool is_fmod = pare_node_int(e->node, "fmod", 0);
    if (!is_fmod && pare_dtype_is_float(e->dtype) && pare_node_opset(e->node) < 28)
        return refuse(e, "before opset 28, a Mod of floats needs fmod");
    return apply_to_inputs(e, formula_of(e, is_fmod ? REMAINDER : MODULO));
}

static bool shifts_within_width(struct evaluation *e)
{
    const pare_tensor *given = input_tensor(e, 1);
    const uint64_t *distances = load_as(e, given, PARE_UINT64);
    for (size_t i = 0; distances && i < pare_tensor_count(given); i++) {
        if (distances[i] >= pare_dtype_bits(e->dtype))
            return false;
    }
    return distances != NULL;
}

static const pare_tensor *bit_shift(struct evaluation *e)
{
    bool left = attribute_is(e, "direction", "LEFT");
    if (!left && !attribute_is(e, "direction", "RIGHT"))
        return refuse_malformed(e);
    if (pare_node_opset(e->node) < 28 &&
        !(pare_dtype_is_unsigned(e->dtype) && shifts_within_width(e)))
        return refuse(e, "such a shift is only defined from opset 28 on");
    return apply_to_inputs(e, formula_of(e, left ? SHIFT_LEFT : SHIFT_RIGHT));
}

static const pare_tensor *power(struct evaluation *e)
{
    /* Whether an exponent is odd decides a sign, and a double would lose that. */
    const pare_tensor *exponent = input_tensor(e, 1);
    if (pare_dtype_is_integer(pare_tensor_dtype(exponent))) {
        const number *exponents = load_as(e, exponent, PARE_DOUBLE);
        if (!exponents || !are_exact_integers(exponents, pare_tensor_count(exponent)))
            return refuse(e, "an exponent is too large");
    }

    struct formula formula = formula_of(e, POWER);
    formula.operands = PARE_DOUBLE;
    return apply_to_inputs(e, formula);
}

static const pare_tensor *mean(struct evaluation *e)
{
    struct formula formula = formula_of(e, ADD);
    if (!pare_dtype_is_float(formula.operands))
        return refuse_malformed(e);
    formula.averages = true;
    return apply_to_inputs(e, formula);
}

/* A bound that is left out is the end of the type's range. */
static const pare_tensor *clip_bound(struct evaluation *e, const char *name, int sign)
{
    const pare_value *given = pare_operand_value(e->node, name);
    if (given)
        return pare_value_constant(given);

    if (pare_dtype_is_float(e->dtype)) {
        double real = sign * pare_dtype_largest(e->dtype);
        pare_operand_numbers(e->node, name, &real, 1);
        return pare_tensor_from(e->m, e->dtype, 0, NULL, PARE_DOUBLE, &real);
    }
    if (!pare_dtype_is_integer(e->dtype))
        return refuse_malformed(e);

    size_t digits = pare_dtype_bits(e->dtype) - !pare_dtype_is_unsigned(e->dtype);
    uint64_t largest = UINT64_MAX >> (64 - digits);
    uint64_t bits = sign > 0 ? largest : ~largest;
    return pare_tensor_from(e->m, e->dtype, 0, NULL, PARE_UINT64, &bits);
}

static const pare_tensor *clip(struct evaluation *e)
{
    /* Runtimes disagree on whether an open end lets an infinity through. */
    bool is_open = !pare_operand_value(e->node, "min") || !pare_operand_value(e->node, "max");
    if (is_open && pare_dtype_is_float(e->dtype) && !load_finite(e, e->x))
        return NULL;

    const pare_tensor *operands[] = {e->x, clip_bound(e, "min", -1), clip_bound(e, "max", 1)};
    struct formula formula = formula_of(e, MAXIMUM);
    formula.source_count = 3;
    formula.clips = true;
    return apply(e, &formula, operands);
}

static bool choose(const struct chunk *chunk)
{
    pare_dtype dtype = pare_tensor_dtype(chunk->sources[1]);
    if (!read_chunk(chunk, 0, PARE_UINT64, chunk->a) || !read_chunk(chunk, 1, dtype, chunk->out) ||
        !read_chunk(chunk, 2, dtype, chunk->b))
        return false;

    size_t size = pare_dtype_bits(dtype) / 8;
    for (size_t i = 0; i < chunk->count; i++) {
        if (!chunk->a[i].bits)
            memcpy((char *)chunk->out + i * size, (char *)chunk->b + i * size, size);
    }
    return true;
}

static const pare_tensor *where(struct evaluation *e)
{
    const pare_tensor *operands[] = {e->x, input_tensor(e, 1), input_tensor(e, 2)};
    if (pare_tensor_dtype(e->x) != PARE_BOOL || pare_tensor_dtype(operands[1]) != e->dtype ||
        pare_tensor_dtype(operands[2]) != e->dtype)
        return refuse_malformed(e);
    if (!broadcast_operands(e, operands, 3))
        return NULL;
    return derive(e, &(struct recipe){.compute = choose, .sources = operands, .source_count = 3});
}

const struct evaluator binary_evaluators[] = {
    {"Add", 2, plain, .variant = ADD},
    {"Sub", 2, plain, .variant = SUBTRACT},
    {"Mul", 2, plain, .variant = MULTIPLY},
    {"Div", 2, plain, .variant = DIVIDE},
    {"Sum", 1, plain, .variant = ADD},
    {"Max", 1, plain, .variant = MAXIMUM},
    {"Min", 1, plain, .variant = MINIMUM},
    {"PRelu", 2, plain, .variant = SLOPE},
    {"Equal", 2, plain, .variant = EQUAL},
    {"Less", 2, plain, .variant = LESS},
    {"LessOrEqual", 2, plain, .variant = LESS_OR_EQUAL},
    {"Greater", 2, plain, .variant = GREATER},
    {"GreaterOrEqual", 2, plain, .variant = GREATER_OR_EQUAL},
    {"And BitwiseAnd", 2, plain, .variant = AND},
    {"Or BitwiseOr", 2, plain, .variant = OR},
    {"Xor BitwiseXor", 2, plain, .variant = XOR},
    {"BitShift", 2, .evaluate = bit_shift},
    {"Clip", 1, .evaluate = clip},
    {"Mean", 1, .evaluate = mean},
    {"Mod", 2, .evaluate = mod},
    {"Pow", 2, .evaluate = power},
    {"Where", 3, .evaluate = where},
    {0},
};
