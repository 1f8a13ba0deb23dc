#include "fold/loop/trace.h"

#include "support/graph/compute.h"

enum { MOST_NODES_RUN = 8192, MOST_BYTES_READ = 16 << 20 };

struct entry {
    const pare_value *value;
    struct term *term;
};

/* A node that could not be computed. */
struct step {
    const pare_node *node;
    struct term **inputs;
    struct term *outputs;
    struct step *next;
};

static bool is_entry_of(const void *entry, const void *value)
{
    return ((const struct entry *)entry)->value == value;
}

static struct entry *find_entry(const struct trace *trace, const pare_value *value)
{
    return map_find(&trace->terms, map_hash_pointer(0, value), is_entry_of, value);
}

void trace_set(struct trace *trace, const pare_value *value, struct term *term)
{
    struct entry *entry = find_entry(trace, value);
    if (!entry) {
        entry = pare_scratch(trace->m, 1, sizeof *entry);
        if (!entry)
            return;
        map_add(trace->m, &trace->terms, map_hash_pointer(0, value), entry);
    }
    *entry = (struct entry){value, term};
}

struct term *trace_constant(struct trace *trace, const pare_tensor *tensor)
{
    struct term *term = pare_scratch(trace->m, 1, sizeof *term);
    if (term)
        term->tensor = tensor;
    return term;
}

struct term *trace_term(struct trace *trace, pare_value *value)
{
    const struct entry *entry = find_entry(trace, value);
    if (entry || !value)
        return entry ? entry->term : NULL;

    struct term *term = trace_constant(trace, pare_value_constant(value));
    if (term && pare_value_is_visible(value, pare_root(trace->m))) {
        term->value = value;
        term->folds_later = pare_node_is(pare_value_producer(value), "SequenceEmpty");
    }
    trace_set(trace, value, term);
    return term;
}

bool term_number(const struct term *term, int64_t *number)
{
    return term && term->tensor && pare_tensor_count(term->tensor) == 1 &&
           pare_tensor_read_as(term->tensor, 0, 1, PARE_INT64, number);
}

/* NULL unless the inputs are constant and the node can be computed. */
static const pare_tensor **compute_step(struct trace *trace, const struct step *step)
{
    size_t count = pare_node_input_count(step->node);
    const pare_tensor **inputs = pare_scratch(trace->m, count + 1, sizeof *inputs);
    size_t bytes = 0;
    for (size_t i = 0; inputs && i < count; i++) {
        if (!step->inputs[i])
            continue;
        inputs[i] = step->inputs[i]->tensor;
        if (!inputs[i])
            return NULL;
        bytes += pare_tensor_bytes(inputs[i]);
    }
    if (!inputs || !may_be_computed(step->node) || trace->bytes_read + bytes > MOST_BYTES_READ)
        return NULL;

    size_t budget = MOST_BYTES_READ - trace->bytes_read;
    const pare_tensor **results = compute_node(trace->m, step->node, inputs, budget);
    trace->bytes_read += bytes;
    for (size_t i = 0; results && i < pare_node_output_count(step->node); i++)
        trace->bytes_read += pare_tensor_bytes(results[i]);
    return results;
}

static bool folds_later(const struct step *step)
{
    bool reads_sequence = false;
    for (size_t i = 0; i < pare_node_input_count(step->node); i++) {
        const struct term *input = step->inputs[i];
        if (input && !input->tensor && !input->folds_later)
            return false;
        reads_sequence |= input && input->folds_later;
    }
    return reads_sequence;
}

static void note_step(struct trace *trace, struct step *step)
{
    bool is_folded = folds_later(step);
    for (size_t i = 0; i < pare_node_output_count(step->node); i++)
        step->outputs[i].folds_later = is_folded;
    trace->nodes_left += !is_folded;

    if (trace->last_step)
        trace->last_step->next = step;
    else
        trace->first_step = step;
    trace->last_step = step;
}

static const char *run_node(struct trace *trace, const pare_node *node)
{
    size_t input_count = pare_node_input_count(node);
    size_t output_count = pare_node_output_count(node);
    struct step *step = pare_scratch(trace->m, 1, sizeof *step);
    struct term **inputs = pare_scratch(trace->m, input_count + 1, sizeof *inputs);
    struct term *outputs = pare_scratch(trace->m, output_count + 1, sizeof *outputs);
    if (!step || !inputs || !outputs)
        return "there is no memory left";

    *step = (struct step){node, inputs, outputs, NULL};
    for (size_t i = 0; i < input_count; i++)
        inputs[i] = trace_term(trace, pare_node_input(node, i));
    const pare_tensor **results = compute_step(trace, step);
    if (!results)
        note_step(trace, step);
    for (size_t i = 0; i < output_count; i++) {
        outputs[i].tensor = results ? results[i] : NULL;
        if (pare_node_output(node, i))
            trace_set(trace, pare_node_output(node, i), &outputs[i]);
    }
    return NULL;
}

static const char *run_branch(struct trace *trace, const pare_node *node)
{
    int64_t holds = 0;
    if (!pare_node_is(node, "If") ||
        !term_number(trace_term(trace, pare_node_input(node, 0)), &holds))
        return "the body holds a loop, or an If whose condition is not known";

    const pare_graph *branch = pare_node_body(node, holds ? "then_branch" : "else_branch");
    const char *obstacle = trace_run(trace, branch);
    for (size_t i = 0; !obstacle && i < pare_node_output_count(node); i++) {
        if (pare_node_output(node, i))
            trace_set(trace, pare_node_output(node, i),
                      trace_term(trace, pare_graph_output(branch, i)));
    }
    return obstacle;
}

const char *trace_run(struct trace *trace, const pare_graph *graph)
{
    trace->nodes_run += pare_graph_node_count(graph) + 1;
    if (trace->nodes_run > MOST_NODES_RUN)
        return "the Loop runs too long";

    const char *obstacle = NULL;
    for (pare_node *node = pare_first_node(graph); node && !obstacle; node = pare_next_node(node)) {
        const pare_value *output = pare_node_output(node, 0);
        if (pare_node_is_opaque(node))
            obstacle = "a node of the body must stay as it is";
        else if (!pare_node_is_used(node) || pare_value_constant(output))
            continue;
        else if (pare_node_is(node, "Identity"))
            trace_set(trace, output, trace_term(trace, pare_node_input(node, 0)));
        else if (pare_node_subgraph_count(node) > 0)
            obstacle = run_branch(trace, node);
        else
            obstacle = run_node(trace, node);
    }
    return obstacle;
}

pare_value *term_value(struct trace *trace, struct term *term)
{
    if (term && !term->value)
        term->value = pare_new_constant(trace->m, term->tensor);
    return term ? term->value : NULL;
}

static void draft_step(struct trace *trace, const struct step *step)
{
    size_t input_count = pare_node_input_count(step->node);
    size_t output_count = pare_node_output_count(step->node);
    pare_value **inputs = pare_scratch(trace->m, input_count + 1, sizeof *inputs);
    if (!inputs)
        return;

    for (size_t i = 0; i < input_count; i++)
        inputs[i] = term_value(trace, step->inputs[i]);
    pare_node *copy = pare_copy_node(trace->m, step->node, inputs, input_count, output_count);
    for (size_t i = 0; i < output_count; i++) {
        if (pare_node_output(step->node, i))
            step->outputs[i].value = pare_node_output(copy, i);
        else
            pare_drop_output(copy, i);
    }
}

void trace_draft(struct trace *trace)
{
    finish_computing(trace->m);
    for (const struct step *step = trace->first_step; step; step = step->next)
        draft_step(trace, step);
}
