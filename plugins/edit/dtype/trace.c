/* Finds what each float is computed from, and the nodes that have no choice but to stay.
 *
 * Origins pass into and out of If, Loop, Scan and functions. A body is walked again when more flows
 * into it than before, which ends because origins only rise.
 */
#include "edit/dtype/conversion.h"
#include "support/graph/operator-list.h"
#include "support/graph/walk.h"

enum { MAX_SETTINGS = 1024 };

static const char give_counts[] = "ReduceSum|ReduceProd|MatMulInteger|ConvInteger";
static const char pass_counts_on[] = "Identity|Concat|Add|Sub|Mul|Max|Min|Clip|ReduceProd";

/* Such a constant stands for infinity in a mask. It must be clamped, not cast. */
static bool is_mask_fill(float number)
{
    return number <= -65504.0f || number >= 1e18f;
}

static bool is_float(const struct conversion *c, const pare_value *value)
{
    return tensor_dtype(c, value) == c->from || tensor_dtype(c, value) == c->to;
}

pare_value *source_of(const struct conversion *c, pare_value *value)
{
    return fact_of(c, value)->source ? fact_of(c, value)->source : value;
}

struct fact *source_fact(const struct conversion *c, pare_value *value)
{
    return fact_of(c, source_of(c, value));
}

struct fact *node_fact(const struct conversion *c, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        if (pare_node_output(node, i))
            return fact_of(c, pare_node_output(node, i));
    }
    return NULL;
}

/* Whether it is float32, and no mask. Of a large tensor, only the beginning is read. */
static bool is_exact_tensor(const pare_tensor *tensor)
{
    float numbers[MAX_SETTINGS];
    size_t count = pare_tensor_count(tensor);
    if (count > MAX_SETTINGS)
        count = MAX_SETTINGS;
    if (pare_tensor_dtype(tensor) != PARE_FLOAT || !pare_tensor_read(tensor, 0, count, numbers))
        return false;

    for (size_t i = 0; i < count; i++) {
        if (is_mask_fill(numbers[i]))
            return false;
    }
    return true;
}

static enum origin origin_of_tensor(const pare_tensor *tensor)
{
    if (pare_tensor_count(tensor) > MAX_SETTINGS || !is_exact_tensor(tensor))
        return ORIGIN_DATA;

    int long_axes = 0;
    for (int axis = 0; axis < pare_tensor_rank(tensor); axis++)
        long_axes += pare_tensor_dims(tensor)[axis] > 1;
    return long_axes > 1 ? ORIGIN_DATA : ORIGIN_SETTINGS;
}

/* Before opset 9, a Scan has an input that its body does not. */
static bool iterates(const pare_node *node)
{
    return node_is_listed(node, "", "Loop") ||
           (node_is_listed(node, "", "Scan") && pare_node_opset(node) >= 9);
}

bool is_followed_control_flow(const pare_node *node)
{
    return iterates(node) || node_is_listed(node, "", "If");
}

/* A Loop's body takes the count and the condition first, and gives the condition first. */
pare_value *carried_into(const pare_graph *body, size_t input)
{
    const pare_node *owner = pare_graph_owner(body);
    if (node_is_listed(owner, "", "Loop"))
        return input >= 2 ? pare_graph_output(body, input - 1) : NULL;

    size_t later_inputs = pare_graph_input_count(body) - input - 1;
    bool is_state = (int64_t)later_inputs >= pare_node_int(owner, "num_scan_inputs", 0);
    return iterates(owner) && is_state ? pare_graph_output(body, input) : NULL;
}

bool has_open_inputs(const struct conversion *c, const pare_graph *graph)
{
    if (pare_graph_owner(graph))
        return iterates(pare_graph_owner(graph));
    return pare_graph_is_function(graph) && !function_fact_of(c, graph)->is_fixed;
}

static bool is_rough_leaf(const struct conversion *c, const pare_value *value)
{
    const pare_graph *graph = pare_value_graph(value);
    if (pare_value_constant(value))
        return !is_exact_tensor(pare_value_constant(value));
    if (!pare_value_is_input(value))
        return true;
    if (graph == pare_model_graph(pare_graph_model(graph)))
        return !input_stays(c, value) || tensor_dtype(c, value) == PARE_FLOAT16;
    return !has_open_inputs(c, graph);
}

static void trace_leaf(pare_value *value, void *c)
{
    const pare_tensor *constant = pare_value_constant(value);
    const pare_graph *graph = pare_value_graph(value);
    enum origin origin = constant ? origin_of_tensor(constant) : ORIGIN_DATA;
    /* What a Loop carries is at least a counter. */
    if (!constant && pare_value_is_input(value) && has_open_inputs(c, graph))
        origin =
            node_is_listed(pare_graph_owner(graph), "", "Loop") ? ORIGIN_INTEGERS : ORIGIN_SETTINGS;
    fact_of(c, value)->origin = origin;
    fact_of(c, value)->is_table = constant != NULL;
    fact_of(c, value)->is_rough = is_rough_leaf(c, value);
}

enum origin origin_of_inputs(const struct conversion *c, const pare_node *node)
{
    enum origin origin = ORIGIN_SETTINGS;
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        pare_value *input = pare_node_input(node, i);
        if (is_float(c, input) && source_fact(c, input)->origin > origin)
            origin = source_fact(c, input)->origin;
    }
    return origin;
}

static enum origin origin_of_outputs(const struct conversion *c, const pare_node *node)
{
    pare_dtype first = tensor_dtype(c, pare_node_input(node, 0));
    if (node_is_listed(node, "", "Cast|CastLike"))
        return pare_dtype_is_integer(first) || first == PARE_BOOL ? ORIGIN_INTEGERS : ORIGIN_DATA;
    if (node_is_listed(node, "", "Range|DequantizeLinear|DynamicQuantizeLinear"))
        return ORIGIN_INTEGERS;
    if (node_is_listed(node, "", "ConstantOfShape") && pare_node_tensor(node, "value"))
        return origin_of_tensor(pare_node_tensor(node, "value"));
    if (node_is_listed(node, "", "SequenceAt|ConcatFromSequence|OptionalGetElement") ||
        pare_node_function(node) || pare_node_subgraph_count(node) || node_stays(c, node))
        return ORIGIN_DATA;
    return origin_of_inputs(c, node);
}

bool reads_count(const struct conversion *c, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        if (pare_node_input(node, i) && source_fact(c, pare_node_input(node, i))->is_count)
            return true;
    }
    return false;
}

/* An opaque node has no traits to ask for, so it may. */
static bool passes_count_on(const pare_node *node)
{
    return node_is_listed(node, "", pass_counts_on) ||
           pare_node_has_trait(node, PARE_MOVES_ELEMENTS) || pare_node_is_opaque(node);
}

static bool gives_count(const struct conversion *c, const pare_node *node)
{
    if (!node_is_listed(node, "", "Cast|CastLike"))
        return passes_count_on(node) && reads_count(c, node);

    pare_dim contents[PARE_MAX_CONTENTS];
    const pare_value *integers = pare_node_input(node, 0);
    const pare_node *producer = pare_value_producer(integers);
    return node_is_listed(producer, "", give_counts) ||
           pare_node_has_trait(producer, PARE_READS_SHAPE) || pare_node_is_opaque(producer) ||
           (pare_value_contents(integers, contents) > 0 && tensor_dtype(c, integers) != PARE_BOOL);
}

static void trace_node(struct conversion *c, const pare_node *node)
{
    pare_value *first = pare_node_input(node, 0);
    pare_value *result = pare_node_output(node, 0);
    if (node_is_listed(node, "", "Cast|CastLike") && is_float(c, first) && is_float(c, result)) {
        fact_of(c, result)->source = source_of(c, first);
        return;
    }

    node_fact(c, node)->producer_stays =
        !operator_converts(c, node) || !node_types_are_known(c, node);
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        pare_value *output = pare_node_output(node, i);
        if (tensor_dtype(c, output) != PARE_FLOAT || pare_value_constant(output))
            continue;
        struct fact *fact = fact_of(c, output);
        fact->origin = origin_of_outputs(c, node);
        fact->is_count = fact->origin == ORIGIN_INTEGERS && gives_count(c, node);
    }
    trace_roughness(c, node);
    if (c->to == PARE_FLOAT16)
        trace_squares(c, node);
}

/* Lets `from` flow into `value`, across a graph's border. Returns whether that is news. */
static bool absorb(struct conversion *c, const pare_value *value, pare_value *from)
{
    if (!value || !from)
        return false;
    struct fact *fact = fact_of(c, value);
    const struct fact *other = source_fact(c, from);
    bool is_news = other->origin > fact->origin || (other->is_count && !fact->is_count) ||
                   (other->is_rough && !fact->is_rough);
    if (other->origin > fact->origin)
        fact->origin = other->origin;
    fact->is_count |= other->is_count;
    fact->is_rough |= other->is_rough;
    return is_news;
}

static bool absorb_operands(struct conversion *c, const pare_node *node, const pare_graph *body)
{
    bool is_news = false;
    for (size_t i = 0; i < pare_node_input_count(node); i++)
        is_news |= absorb(c, pare_graph_input(body, i), pare_node_input(node, i));
    return is_news;
}

static bool absorb_carried(struct conversion *c, const pare_graph *body)
{
    bool is_news = false;
    for (size_t i = 0; i < pare_graph_input_count(body); i++)
        is_news |= absorb(c, pare_graph_input(body, i), carried_into(body, i));
    return is_news;
}

/* Replaces what trace_node, which sees no bodies, has said of a node's outputs. */
static void absorb_results(struct conversion *c, const pare_node *node, const pare_graph *body)
{
    bool is_loop = node_is_listed(node, "", "Loop");
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        const pare_value *output = pare_node_output(node, i);
        if (tensor_dtype(c, output) != PARE_FLOAT)
            continue;
        fact_of(c, output)->origin = ORIGIN_SETTINGS;
        fact_of(c, output)->is_rough = false;
        absorb(c, output, pare_graph_output(body, i + is_loop));
        size_t state = is_loop ? i + 2 : i;
        if (state < pare_graph_input_count(body) && carried_into(body, state))
            absorb(c, output, pare_graph_input(body, state));
        else
            absorb(c, output, pare_graph_output(pare_node_subgraph(node, 1), i));
    }
}

static void trace_graph(struct conversion *c, pare_graph *graph);

static void trace_call(struct conversion *c, const pare_node *call, pare_graph *body)
{
    if (absorb_operands(c, call, body) || !function_fact_of(c, body)->is_traced)
        trace_graph(c, body);
    absorb_results(c, call, body);
}

static void trace_subgraph(struct conversion *c, const pare_node *node, pare_graph *body)
{
    bool is_loop = has_open_inputs(c, body);
    if (is_loop)
        absorb_operands(c, node, body);
    do
        trace_graph(c, body);
    while (is_loop && absorb_carried(c, body));
}

static void trace_graph(struct conversion *c, pare_graph *graph)
{
    if (pare_graph_is_function(graph))
        function_fact_of(c, graph)->is_traced = true;
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        for (size_t i = 0; i < pare_node_subgraph_count(node); i++)
            trace_subgraph(c, node, pare_node_subgraph(node, i));
        if (node_fact(c, node))
            trace_node(c, node);

        pare_graph *function = pare_node_function(node);
        if (function && has_open_inputs(c, function))
            trace_call(c, node, function);
        else if (is_followed_control_flow(node))
            absorb_results(c, node, pare_node_subgraph(node, 0));
    }
}

void trace_origins(struct conversion *c)
{
    if (c->to == PARE_FLOAT16)
        find_ids(c, pare_model_graph(pare_match_model(c->m)));
    walk_model_values(pare_match_model(c->m), trace_leaf, c);
    for_each_top_graph(c, trace_graph);
}
