/* Two facts spread through the model, and both only ever rise, so the work is linear in its size.
 *
 * Forward goes the set of inputs on whose data a value depends. In a function these are the
 * function's own inputs, so that each call can tell which of its results hold data.
 * Backward goes the mark that a value reaches a step. A body is shared by all its calls, so one
 * step after one call marks it.
 */
#include "operator/last-bit.h"

#include <string.h>

/* A bit for each of a function's first inputs. The data of later ones counts as none, which is
 * the safe side. All the inputs of the main graph share one bit. */
typedef uint32_t input_set;
enum { INPUT_BITS = 32, MODEL_INPUTS = 1 };

/* `from` becomes `to`, though no node of one graph leads from the one to the other. */
struct link {
    pare_value *from;
    pare_value *to;
    bool passes_data;
    struct link *next;
};

struct trace {
    struct link *links; /* that begin or end at the value */
    input_set data;
    bool reaches_step;
    bool lacks_data; /* an input of a function, to which some call passes none */
};

static struct trace *trace_of(const struct last_bits *bits, const pare_value *value)
{
    return &bits->traces[value->id];
}

static bool check_memory(struct last_bits *bits)
{
    if (bits->arena.failed)
        model_no_memory(bits->model);
    return !bits->arena.failed;
}

static bool make_room(struct last_bits *bits)
{
    size_t needed = bits->model->value_count;
    if (bits->traces && needed <= bits->capacity)
        return true;

    size_t capacity = needed + needed / 2;
    struct trace *traces = arena_array(&bits->arena, capacity, sizeof *traces);
    if (!check_memory(bits))
        return false;
    if (bits->traces)
        memcpy(traces, bits->traces, bits->capacity * sizeof *traces);
    bits->traces = traces;
    bits->capacity = capacity;
    return true;
}

/* An opaque node still has its operator's traits here: it is a step whatever its attributes. */
static unsigned traits_of_input(const pare_node *node, size_t input)
{
    const struct definition *definition = node->opcode->definition;
    if (!definition || node->opcode->function)
        return 0;
    if (!definition->input_test)
        return definition->traits;
    return definition->input_test(node, input, definition->input_data);
}

/* The types in a function are those of some one call. */
static bool may_hold_floats(const pare_value *value)
{
    pare_dtype dtype = pare_value_dtype(value);
    return dtype == PARE_UNDEFINED || pare_dtype_is_float(dtype) ||
           graph_top(value->graph)->function;
}

static void add_data(struct last_bits *bits, pare_value *value, input_set data)
{
    if (!value || (data & ~trace_of(bits, value)->data) == 0)
        return;
    trace_of(bits, value)->data |= data;
    list_push(&bits->rising, &bits->arena, value);
}

static void mark(struct last_bits *bits, pare_value *value)
{
    if (!value || trace_of(bits, value)->reaches_step || !may_hold_floats(value))
        return;
    trace_of(bits, value)->reaches_step = true;
    list_push(&bits->marked, &bits->arena, value);
}

static void follow_link(struct last_bits *bits, const struct link *link)
{
    if (link->passes_data)
        add_data(bits, link->to, trace_of(bits, link->from)->data);
    if (trace_of(bits, link->to)->reaches_step)
        mark(bits, link->from);
}

static void list_link(struct last_bits *bits, const pare_value *value, struct link link)
{
    link.next = trace_of(bits, value)->links;
    trace_of(bits, value)->links = arena_copy(&bits->arena, &link, sizeof link);
}

static void add_link(struct last_bits *bits, pare_value *from, pare_value *to, bool passes_data)
{
    if (!from || !to)
        return;
    struct link link = {from, to, passes_data, NULL};
    list_link(bits, to, link);
    if (passes_data)
        list_link(bits, from, link);
    follow_link(bits, &link);
}

static bool holds_data(const struct last_bits *bits, const pare_value *value)
{
    const pare_graph *top = graph_top(value->graph);
    input_set data = trace_of(bits, value)->data;
    if (!top->function)
        return data != 0;

    for (size_t i = 0; i < top->input_count && i < INPUT_BITS; i++) {
        if ((data >> i & 1) && !trace_of(bits, top->inputs[i])->lacks_data)
            return true;
    }
    return false;
}

static void pass_data_through_call(struct last_bits *bits, const pare_use *use, input_set data)
{
    const pare_graph *body = use->node->opcode->function;
    for (size_t i = 0; i < body->output_count && use->index < INPUT_BITS; i++) {
        const pare_value *result = body->outputs[i].value;
        if (result && (trace_of(bits, result)->data >> use->index & 1))
            add_data(bits, pare_node_output(use->node, i), data);
    }
}

/* Data goes through a known operator's subgraphs by their links. */
static void pass_data(struct last_bits *bits, const pare_use *use)
{
    const pare_node *node = use->node;
    if (!node || !use->value || (node->subgraph_count > 0 && node->opcode->definition))
        return;

    input_set data = trace_of(bits, use->value)->data;
    if (node->opcode->function) {
        pass_data_through_call(bits, use, data);
        return;
    }
    if (traits_of_input(node, use->index) & PARE_READS_SHAPE)
        return;

    /* All the outputs have one set, so the first tells whether this is news. */
    const pare_value *first = pare_node_output(node, 0);
    if (first && (data & ~trace_of(bits, first)->data) == 0)
        return;
    for (size_t i = 0; i < node->output_count; i++)
        add_data(bits, node->outputs[i], data);
}

static void mark_operands(struct last_bits *bits, const pare_node *node, unsigned traits)
{
    for (size_t i = 0; i < node->input_count; i++) {
        if (traits_of_input(node, i) & traits)
            mark(bits, node->inputs[i].value);
    }
}

static void follow_links(struct last_bits *bits, const pare_value *value)
{
    for (const struct link *link = trace_of(bits, value)->links; link; link = link->next)
        follow_link(bits, link);
}

static void spread(struct last_bits *bits)
{
    while (bits->rising.count > 0) {
        const pare_value *value = list_pop(&bits->rising);
        follow_links(bits, value);
        for (const pare_use *use = value->uses; use; use = use->next)
            pass_data(bits, use);
    }
    while (bits->marked.count > 0) {
        const pare_value *value = list_pop(&bits->marked);
        follow_links(bits, value);
        if (value->producer && !value->is_removed)
            mark_operands(bits, value->producer, PARE_MOVES_ELEMENTS | PARE_PLAIN_ARITHMETIC);
    }
    check_memory(bits);
}

/* In all of ONNX's control flow, the ports of a node and of its body line up from the end. A body
 * may hand its outputs to its next run. Its inputs then begin with one more value, such as a
 * counter, for each output that the node does not give. */
static void link_subgraph(struct last_bits *bits, const pare_node *node, const pare_graph *body)
{
    for (size_t i = 1; i <= node->input_count && i <= body->input_count; i++)
        add_link(bits, node->inputs[node->input_count - i].value,
                 body->inputs[body->input_count - i], true);

    size_t own =
        body->output_count > node->output_count ? body->output_count - node->output_count : 0;
    for (size_t i = 0; i < body->output_count; i++) {
        add_link(bits, body->outputs[i].value, pare_graph_input(body, i + own), true);
        if (i >= own)
            add_link(bits, body->outputs[i].value, node->outputs[i - own], true);
    }
}

static void link_call(struct last_bits *bits, const pare_node *call, const pare_graph *body)
{
    for (size_t i = 0; i < call->input_count; i++)
        add_link(bits, call->inputs[i].value, pare_graph_input(body, i), false);
    for (size_t i = 0; i < call->output_count; i++)
        add_link(bits, pare_graph_output(body, i), call->outputs[i], false);
}

static void add_node(struct last_bits *bits, const pare_node *node)
{
    for (size_t i = 0; i < node->subgraph_count; i++)
        link_subgraph(bits, node, pare_node_subgraph(node, i));
    if (node->opcode->function)
        link_call(bits, node, node->opcode->function);
    for (size_t i = 0; i < node->input_count; i++)
        pass_data(bits, &node->inputs[i]);
    mark_operands(bits, node, PARE_STEP);
}

static pare_status add_nodes(pare_graph *graph, void *bits)
{
    for (const pare_node *node = graph->first; node; node = node->next)
        add_node(bits, node);
    return PARE_OK;
}

static void add_body(struct last_bits *bits, pare_graph *body)
{
    for (size_t i = 0; i < body->input_count; i++) {
        if (body->function && i < INPUT_BITS)
            add_data(bits, body->inputs[i], (input_set)1 << i);
        else if (!body->function && value_is_fed(body->inputs[i]))
            add_data(bits, body->inputs[i], MODEL_INPUTS);
    }
    pare_walk_graph(body, add_nodes, bits);
    spread(bits);
}

/* The links that end at a function's input come from its arguments. */
static void find_inputs_without_data(struct last_bits *bits, pare_graph *body)
{
    for (size_t i = 0; i < body->input_count; i++) {
        struct trace *input = trace_of(bits, body->inputs[i]);
        for (const struct link *link = input->links; link; link = link->next) {
            if (link->to == body->inputs[i] && !holds_data(bits, link->from))
                input->lacks_data = true;
        }
    }
}

static void visit_functions(struct last_bits *bits, int height,
                            void (*visit)(struct last_bits *, pare_graph *))
{
    for (size_t i = 0; i < bits->model->functions.count; i++) {
        pare_graph *body = bits->model->functions.items[i];
        if (body->function->height == height)
            visit(bits, body);
    }
}

/* A call needs its body traced, and a body's inputs need their callers settled. */
static void trace_model(struct last_bits *bits)
{
    for (int height = 1; height <= MAX_NESTING; height++)
        visit_functions(bits, height, add_body);
    add_body(bits, bits->model->graph);
    for (int height = MAX_NESTING; height > 0; height--)
        visit_functions(bits, height, find_inputs_without_data);
}

bool last_bit_matters(struct last_bits *bits, const pare_value *value)
{
    if (!value || !may_hold_floats(value))
        return false;

    bool is_first_question = !bits->traces;
    if (!make_room(bits))
        return true;
    if (is_first_question) {
        trace_model(bits);
        bits->has_seen_change = false;
    }
    spread(bits);
    return trace_of(bits, value)->reaches_step || !holds_data(bits, value);
}

void last_bits_add_node(struct last_bits *bits, const pare_node *node)
{
    if (bits->traces && !node->is_removed && make_room(bits))
        add_node(bits, node);
}

void last_bits_replace(struct last_bits *bits, pare_value *old, pare_value *replacement)
{
    if (bits->traces && make_room(bits))
        add_link(bits, replacement, old, false);
}

void last_bits_refresh(struct last_bits *bits)
{
    if (bits->has_seen_change)
        last_bits_free(bits);
}

void last_bits_free(struct last_bits *bits)
{
    check_memory(bits);
    arena_free(&bits->arena);
    *bits = (struct last_bits){.model = bits->model};
}
