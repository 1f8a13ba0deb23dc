/* Control flow: If, Loop, Scan and SequenceMap.
 *
 * A value that is carried between iterations starts with the type of its first value. While the
 * body gives back another, what differs is forgotten and the body is inferred again. A body that
 * must fail gives nothing back.
 */
#include "ops/shapes/rules.h"

/* After this many tries, or at once around bodies that nest deeper than this, all shapes of
 * carried values are forgotten. Else nested loops would take exponential time. */
enum { MAX_TRIES = 3, MAX_INNER_NESTING = 2 };

/* A body, whose inputs from `first_input` on get what its outputs from `first_output` on gave. */
struct iteration {
    pare_graph *body;
    const pare_type **types; /* of the body's inputs */
    size_t first_input;
    size_t first_output;
    size_t carried;
};

static const pare_type *type_of_output(const pare_graph *body, size_t output)
{
    return pare_value_type(pare_graph_output(body, output));
}

static pare_dim only_element(const pare_value *value)
{
    pare_dim contents[PARE_MAX_CONTENTS];
    return pare_value_contents(value, contents) == 1 ? contents[0] : pare_dim_unknown();
}

static void infer_either(pare_inference *c, size_t output, const pare_value *a, const pare_value *b)
{
    pare_model *model = pare_inference_model(c);
    pare_infer_type(c, output, either_type(model, pare_value_type(a), pare_value_type(b)));

    struct contents contents;
    struct contents other;
    if (!pare_same_shape(a, b) || !contents_read(a, &contents) || !contents_read(b, &other))
        return;
    for (int i = 0; i < contents.count; i++) {
        if (!pare_dim_same(contents.items[i], other.items[i]))
            contents.items[i] = pare_dim_unknown();
    }
    struct shape shape = shape_of_type(pare_value_type(a));
    infer_filled(c, output, pare_value_dtype(a), &shape, &contents);
}

static pare_status infer_if(pare_inference *c, const pare_node *node)
{
    pare_graph *first = pare_node_body(node, "then_branch");
    pare_graph *second = pare_node_body(node, "else_branch");
    if (pare_infer_body(c, first, NULL, 0) != PARE_OK ||
        pare_infer_body(c, second, NULL, 0) != PARE_OK)
        return PARE_OK;

    pare_dim condition = only_element(pare_node_input(node, 0));
    if (pare_dim_is(condition, 0))
        first = second;
    else if (pare_dim_is_constant(condition, NULL))
        second = first;
    for (size_t i = 0; i < pare_node_output_count(node); i++)
        infer_either(c, i, pare_graph_output(first, i), pare_graph_output(second, i));
    return PARE_OK;
}

/* Whether subgraphs nest more than `levels` deep. A call may hide any depth. */
static bool nests_deeper(const pare_graph *graph, int levels)
{
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        pare_graph *function = pare_node_function(node);
        if (function && (levels == 0 || nests_deeper(function, levels - 1)))
            return true;
        for (size_t i = 0; i < pare_node_subgraph_count(node); i++) {
            if (levels == 0 || nests_deeper(pare_node_subgraph(node, i), levels - 1))
                return true;
        }
    }
    return false;
}

static const pare_type *without_shape(pare_model *model, const pare_type *type)
{
    if (pare_type_kind(type) == PARE_KIND_TENSOR)
        return pare_tensor_type(model, pare_type_dtype(type), PARE_UNKNOWN, NULL);
    if (pare_type_kind(type) == PARE_KIND_SEQUENCE)
        return pare_sequence_type(model, without_shape(model, pare_type_element(type)));
    return NULL;
}

/* False when the types already held for what the body gives back. */
static bool widen(pare_model *model, const struct iteration *loop)
{
    bool has_changed = false;
    for (size_t i = 0; i < loop->carried; i++) {
        const pare_type **type = &loop->types[loop->first_input + i];
        const pare_type *next = type_of_output(loop->body, loop->first_output + i);
        const pare_type *wider = either_type(model, *type, next);
        has_changed |= wider != *type;
        *type = wider;
    }
    return has_changed;
}

static pare_status infer_iterations(pare_inference *c, const struct iteration *loop)
{
    pare_model *model = pare_inference_model(c);
    size_t count = pare_graph_input_count(loop->body);
    int tries = nests_deeper(loop->body, MAX_INNER_NESTING) ? 0 : MAX_TRIES;
    for (; tries > 0; tries--) {
        pare_status status = pare_infer_body(c, loop->body, loop->types, count);
        if (status != PARE_OK || pare_body_must_fail(NULL, loop->body) || !widen(model, loop))
            return status;
    }
    for (size_t i = loop->first_input; i < loop->first_input + loop->carried; i++)
        loop->types[i] = without_shape(model, loop->types[i]);
    return pare_infer_body(c, loop->body, loop->types, count);
}

/* Starts with the type of each of the node's inputs from `skipped` on. NULL unless the body has
 * as many inputs. */
static const pare_type **body_input_types(pare_inference *c, const pare_node *node, size_t skipped)
{
    pare_graph *body = pare_node_body(node, "body");
    size_t count = pare_graph_input_count(body);
    if (!body || count + skipped != pare_node_input_count(node))
        return NULL;

    const pare_type **types = pare_inference_scratch(c, count, sizeof(const pare_type *));
    for (size_t i = 0; types && i < count; i++)
        types[i] = pare_value_type(pare_node_input(node, skipped + i));
    return types;
}

static bool keeps_going(const pare_graph *body)
{
    const pare_value *condition = pare_graph_output(body, 0);
    if (pare_dim_is(only_element(condition), 1))
        return true;
    if (pare_node_is(pare_value_producer(condition), "Identity"))
        condition = pare_node_input(pare_value_producer(condition), 0);
    return condition == pare_graph_input(body, 1);
}

static bool starts_true(const pare_node *loop)
{
    return !pare_node_input(loop, 1) || pare_dim_is(only_element(pare_node_input(loop, 1)), 1);
}

static bool runs_at_least_once(const pare_node *loop)
{
    const pare_value *limit = pare_node_input(loop, 0);
    return starts_true(loop) &&
           (!limit || pare_dim_less(pare_dim_of(0), only_element(limit)) == PARE_YES);
}

static pare_dim trip_count(pare_inference *c, const pare_node *loop, size_t first_stacked)
{
    pare_dim trips = pare_dim_max(only_element(pare_node_input(loop, 0)), pare_dim_of(0));
    if (pare_dim_is_known(trips) && starts_true(loop) && keeps_going(pare_node_body(loop, "body")))
        return trips;
    return pare_inference_symbol(c, first_stacked, 0);
}

/* With no iteration to go by, runtimes take the shape that the body declares, and 0 for a dim
 * that is not constant. */
static struct shape stacked_shape(const pare_node *loop, const pare_value *value)
{
    const pare_type *type = pare_value_type(value);
    if (runs_at_least_once(loop))
        return shape_of_type(type);

    struct shape shape = shape_of_type(type);
    struct shape declared = shape_of_type(pare_value_declared_type(value));
    if (shape.rank != declared.rank)
        shape.rank = PARE_UNKNOWN;
    for (int i = 0; i < shape.rank; i++) {
        if (!pare_dim_is_constant(shape.dims[i], NULL) ||
            !pare_dim_same(shape.dims[i], declared.dims[i]))
            shape.dims[i] = pare_dim_unknown();
    }
    return shape;
}

/* The iteration number and the condition may be scalars or lists of one. */
static const pare_type *counter_type(pare_inference *c, const pare_graph *body, size_t input,
                                     pare_dtype dtype)
{
    int rank = pare_type_rank(pare_value_declared_type(pare_graph_input(body, input)));
    bool is_known = input == 0 && (rank == 0 || rank == 1);
    pare_dim one = pare_dim_of(1);
    return pare_tensor_type(pare_inference_model(c), dtype, is_known ? rank : PARE_UNKNOWN, &one);
}

static pare_status infer_loop(pare_inference *c, const pare_node *node)
{
    struct iteration loop = {pare_node_body(node, "body"), body_input_types(c, node, 0), 2, 1, 0};
    if (!loop.types || pare_node_input_count(node) < 2)
        return PARE_OK;
    loop.carried = pare_node_input_count(node) - 2;
    loop.types[0] = counter_type(c, loop.body, 0, PARE_INT64);
    loop.types[1] = counter_type(c, loop.body, 1, PARE_BOOL);
    pare_status status = infer_iterations(c, &loop);
    if (status != PARE_OK)
        return status;

    for (size_t i = 0; i < loop.carried; i++)
        pare_infer_type(c, i, loop.types[2 + i]);
    pare_dim trips = trip_count(c, node, loop.carried);
    for (size_t i = loop.carried; i < pare_node_output_count(node); i++) {
        const pare_value *value = pare_graph_output(loop.body, i + 1);
        struct shape shape = stacked_shape(node, value);
        shape_insert(&shape, 0, trips);
        infer_shape(c, i, pare_value_dtype(value), &shape);
    }
    return PARE_OK;
}

static const pare_type *without_axis(pare_inference *c, const pare_type *type, int64_t axis)
{
    struct shape shape = shape_of_type(type);
    shape_remove(&shape, axis);
    return pare_tensor_type(pare_inference_model(c), pare_type_dtype(type), shape.rank, shape.dims);
}

/* In opset 8, a Scan's first input holds lengths, and all the others start with a batch axis. */
static pare_status infer_scan(pare_inference *c, const pare_node *node)
{
    bool has_batch = pare_node_opset(node) < 9;
    struct iteration scan = {pare_node_body(node, "body"), body_input_types(c, node, has_batch), 0,
                             0, 0};
    size_t count = pare_graph_input_count(scan.body);
    int64_t scanned = pare_node_int(node, "num_scan_inputs", 0);
    if (!scan.types || scanned < 1 || (uint64_t)scanned > count)
        return PARE_OK;

    scan.carried = count - (size_t)scanned;
    for (size_t i = 0; has_batch && i < count; i++)
        scan.types[i] = without_axis(c, scan.types[i], 0);
    pare_dim steps = pare_dim_unknown();
    for (int i = 0; i < scanned; i++) {
        const pare_type **type = &scan.types[scan.carried + (size_t)i];
        struct shape shape = shape_of_type(*type);
        int64_t axis = listed_int(node, "scan_input_axes", i, 0);
        steps = better_dim(steps, shape_at(&shape, axis));
        *type = without_axis(c, *type, axis);
    }
    pare_status status = infer_iterations(c, &scan);

    for (size_t i = 0; status == PARE_OK && i < pare_node_output_count(node); i++) {
        const pare_type *type = i < scan.carried ? scan.types[i] : type_of_output(scan.body, i);
        struct shape shape = shape_of_type(type);
        if (i >= scan.carried)
            shape_insert(&shape, listed_int(node, "scan_output_axes", (int)(i - scan.carried), 0),
                         steps);
        if (has_batch)
            shape_insert(&shape, 0, dim_of_input(node, 1, 0));
        infer_shape(c, i, pare_type_dtype(type), &shape);
    }
    return status;
}

static pare_status infer_sequence_map(pare_inference *c, const pare_node *node)
{
    pare_graph *body = pare_node_body(node, "body");
    const pare_type **types = body_input_types(c, node, 0);
    if (!types)
        return PARE_OK;
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        if (pare_type_kind(types[i]) == PARE_KIND_SEQUENCE)
            types[i] = pare_type_element(types[i]);
    }

    pare_status status = pare_infer_body(c, body, types, pare_node_input_count(node));
    for (size_t i = 0; status == PARE_OK && i < pare_node_output_count(node); i++)
        pare_infer_type(c, i, pare_sequence_type(pare_inference_model(c), type_of_output(body, i)));
    return status;
}

const struct shape_rule control_shape_rules[] = {
    {"", "If", infer_if},
    {"", "Loop", infer_loop},
    {"", "Scan", infer_scan},
    {"", "SequenceMap", infer_sequence_map},
    {0},
};
