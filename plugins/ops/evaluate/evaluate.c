/* Registers the evaluators, and checks what goes into each and what comes out. */
#include "ops/evaluate/evaluate.h"

#include "ops/evaluate/evaluation.h"
#include "ops/table/table.h"

/* Earlier opsets give many operators other operands. */
enum { FIRST_OPSET = 6 };

static bool read_inputs(struct evaluation *e, size_t required)
{
    for (size_t i = 0; i < required; i++) {
        if (!input_tensor(e, i))
            return refuse(e, "an input is missing");
    }
    for (size_t i = 0; i < pare_node_input_count(e->node); i++) {
        const pare_tensor *input = input_tensor(e, i);
        if (!input)
            continue;
        if (pare_dtype_bits(pare_tensor_dtype(input)) == 0)
            return refuse(e, "an input is text, or of a type that is not known");
        if (pare_tensor_rank(input) > PARE_MAX_RANK)
            return refuse(e, "an input has too many axes");
        struct extent shape = extent_of(input);
        if (!extent_is_moderate(&shape))
            return refuse(e, "an input is too large");
    }
    e->x = input_tensor(e, 0);
    e->input = extent_of(e->x);
    return true;
}

/* Takes all outputs out of the budget, and counts their elements. */
static bool read_outputs(struct evaluation *e, size_t *elements)
{
    for (size_t i = 0; i < pare_node_output_count(e->node); i++) {
        const pare_value *output = pare_node_output(e->node, i);
        if (!output)
            continue;
        struct extent shape = {.rank = pare_value_rank(output)};
        if (!pare_static_shape(output, shape.dims))
            return refuse(e, "the shape of its result is not known");
        pare_dtype dtype = pare_value_dtype(output);
        if (!(i == 0 ? declare_output(e, dtype, &shape) : afford(e, dtype, &shape)))
            return false;
        *elements += extent_count(&shape);
    }
    return true;
}

static void make_empty_results(struct evaluation *e)
{
    for (size_t i = 0; i < pare_node_output_count(e->node); i++) {
        const pare_value *output = pare_node_output(e->node, i);
        int64_t dims[PARE_MAX_RANK];
        void *data = NULL;
        if (pare_static_shape(output, dims))
            e->results[i] = pare_tensor_new(e->m, pare_value_dtype(output), pare_value_rank(output),
                                            dims, &data);
    }
}

/* Inference and evaluation work apart, so each checks the other. */
static bool agrees_with_inference(const pare_tensor *result, const pare_value *output)
{
    struct extent inferred = {.rank = pare_value_rank(output)};
    struct extent computed = extent_of(result);
    if (pare_static_shape(output, inferred.dims) && !extents_equal(&inferred, &computed))
        return false;
    return pare_tensor_dtype(result) == pare_value_dtype(output);
}

static bool check_results(struct evaluation *e)
{
    for (size_t i = 0; i < pare_node_output_count(e->node); i++) {
        if (!has_output(e, i))
            continue;
        if (!e->results[i])
            return refuse(e, "one of its outputs is not evaluated");
        if (!agrees_with_inference(e->results[i], pare_node_output(e->node, i)))
            return refuse_malformed(e);
    }
    return true;
}

static bool compute(struct evaluation *e, const struct evaluator *evaluator)
{
    if (!has_output(e, 0))
        return refuse_malformed(e);
    if (!read_inputs(e, evaluator->inputs))
        return false;
    for (size_t i = 0; i < pare_node_output_count(e->node); i++)
        e->results[i] = NULL;

    size_t elements = 0;
    if (!evaluator->own_shape && !read_outputs(e, &elements))
        return false;
    if (evaluator->own_shape || e->count > 0 || pare_node_is(e->node, "Split"))
        e->results[0] = evaluator->evaluate(e);
    else if (elements == 0)
        make_empty_results(e);
    return check_results(e);
}

static pare_status evaluate(pare_match *m, const pare_node *node, size_t budget,
                            const pare_tensor **results, void *data)
{
    const struct evaluator *evaluator = data;
    struct evaluation e = {
        .m = m, .node = node, .variant = evaluator->variant, .results = results, .budget = budget};
    return compute(&e, evaluator) ? PARE_OK : pare_reject(m, "%s", e.reason);
}

static void add_table(pare_registry *r, const struct evaluator *table)
{
    for (const struct evaluator *row = table; row->names; row++) {
        char name[NAME_SIZE];
        for (const char *names = row->names; take_name(&names, name);) {
            pare_operator *op = pare_extend_operator(r, "", name, FIRST_OPSET, LAST_OPSET);
            pare_operator_set_evaluator(op, evaluate, (void *)row);
        }
    }
}

void add_evaluators(pare_registry *r)
{
    add_table(r, binary_evaluators);
    add_table(r, cast_evaluators);
    add_table(r, generator_evaluators);
    add_table(r, indexing_evaluators);
    add_table(r, lane_evaluators);
    add_table(r, loss_evaluators);
    add_table(r, movement_evaluators);
    add_table(r, normalization_evaluators);
    add_table(r, packing_evaluators);
    add_table(r, product_evaluators);
    add_table(r, reduction_evaluators);
    add_table(r, resize_evaluators);
    add_table(r, rotation_evaluators);
    add_table(r, sampling_evaluators);
    add_table(r, signal_evaluators);
    add_table(r, unary_evaluators);
    add_table(r, unique_evaluators);
    add_table(r, window_evaluators);
}
