/* What a commit checks before it changes anything. */
#include "operator/signature.h"
#include "rewrite/commit.h"

#include <string.h>

pare_value *final_value(pare_value *value)
{
    while (value && value->successor)
        value = value->successor;
    return value;
}

/* Nodes are at odd ranks, and drafts at the even one before their anchor. */
static uint64_t rank_of(const pare_node *node)
{
    if (!node->draft)
        return 2 * node->order + 1;
    return node->draft->anchor ? 2 * node->draft->anchor->order : UINT64_MAX;
}

/* Also true for a draft of a rewrite that was rejected. */
static bool is_gone(const pare_value *value)
{
    return value->is_removed || pare_node_is_removed(value->producer);
}

static bool node_can_read(const pare_node *node, const pare_value *value)
{
    const pare_node *reader = node_within(node, value->graph);
    if (!reader || is_gone(value))
        return false;
    if (!value->producer)
        return true;
    /* Drafts with one anchor are ordered by what they read. */
    if (reader->draft && value->producer->draft)
        return rank_of(value->producer) <= rank_of(reader);
    return rank_of(value->producer) < rank_of(reader);
}

static bool is_own_output(const pare_use *use)
{
    const pare_graph *graph = use->value->graph;
    return use->index < graph->output_count && use == &graph->outputs[use->index];
}

bool use_can_read(const pare_use *use, const pare_value *value)
{
    const pare_value *old = use->value;
    if (use->node)
        return node_can_read(use->node, value);
    if (is_own_output(use))
        return value->graph == old->graph || node_can_read(old->graph->owner, value);

    /* Some subgraph returns the old value, so it is visible there, and so is all before it. */
    if (old->producer)
        return node_can_read(old->producer, value);
    return !value->producer && graph_encloses(value->graph, old->graph);
}

static bool is_matched(const pare_match *m, const pare_node *node)
{
    size_t count;
    pare_node *const *nodes = match_nodes(m, &count);
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] == node)
            return true;
    }
    return false;
}

/* A node that the rewrite takes away may go on reading the old value. */
static const char *check_replacement_order(const pare_match *m, const pare_value *old,
                                           const pare_value *replacement)
{
    if (is_gone(replacement))
        return "the replacement was removed, or drafted for an earlier rewrite";

    for (const pare_use *use = old->uses; use; use = use->next) {
        bool is_leaving = use->node && (use->node->is_leaving || is_matched(m, use->node));
        if (!is_leaving && !use_can_read(use, replacement))
            return "a value would be used before it is computed";
    }
    return NULL;
}

static void mark_superseded(const pare_match *m, bool is_leaving)
{
    for (size_t i = 0; i < m->changes.superseded.count; i++) {
        pare_node *node = m->changes.superseded.items[i];
        node->is_leaving = is_leaving;
    }
}

static const char *check_replacements(pare_match *m)
{
    const char *fault = check_output_names(m);
    mark_superseded(m, true);
    for (size_t i = 0; !fault && i < m->changes.replaced.count; i++) {
        const pare_value *old = m->changes.replaced.items[i];
        if (old->successor)
            fault = check_replacement_order(m, old, old->successor);
    }
    mark_superseded(m, false);
    return fault;
}

/* Points each replaced value at the end of its chain. False when a chain has none. */
static bool shorten_chains(const struct list *replaced)
{
    for (size_t i = 0; i < replaced->count; i++) {
        pare_value *old = replaced->items[i];
        pare_value *last = old;
        for (size_t steps = 0; last->successor; steps++) {
            if (steps == replaced->count)
                return false;
            last = last->successor;
        }
        while (old != last) {
            pare_value *next = old->successor;
            old->successor = last;
            old = next;
        }
    }
    return true;
}

/* An operand such as `axes` is an attribute in one opset, and an input in the next. */
static void check_operands(pare_match *m, const pare_node *node)
{
    const struct opcode *opcode = node->opcode;
    for (size_t i = 0; i < node->attribute_count; i++) {
        const char *name = node->attributes[i]->name;
        if (node_find_operand(node, name))
            match_obstruct(m, "in opset %d, %s takes %s as an input", opcode->version, opcode->name,
                           name);
    }
    for (size_t i = 1; i < node->input_count; i++) {
        const char *name = catalogue_later_operand(m->inferrer->opcodes.catalogue, opcode, i);
        if (name && node->inputs[i].value)
            match_obstruct(m, "in opset %d, %s has no input %s", opcode->version, opcode->name,
                           name);
    }
}

/* The body of a function made by as-function does not follow the attributes of its calls. */
static bool outdates_function(const pare_match *m, const pare_node *node)
{
    const pare_node *original = node->draft ? node->draft->original : NULL;
    if (!original || m->pass->as_function || !pare_graph_is_sealed(node->opcode->function))
        return false;
    return node->input_count != original->input_count || !pare_same_operation(node, original);
}

/* A lacked node that only moves to another opset adds nothing that the model did not have. */
static bool stays_lacked(const pare_node *node)
{
    const pare_node *original = node->draft->original;
    return node->opcode->is_lacked && original && original->opcode->is_lacked &&
           strcmp(original->opcode->name, node->opcode->name) == 0;
}

/* Standard passes copy attributes from nodes that may be invalid already, and are tested apart. */
static void check_signature(pare_match *m, const pare_node *node)
{
    if (m->pass->is_standard || m->changes.obstacle)
        return;

    /* A fault that an edited node came with is not the rule's. */
    const pare_node *original = node->draft->original;
    const char *fault = signature_fault(&m->pending, node);
    const char *old_fault = fault && original ? signature_fault(&m->pending, original) : NULL;
    if (fault && !(old_fault && strcmp(fault, old_fault) == 0))
        pare_fail(m, "the new %s would not be valid: %s", node->opcode->name, fault);
}

static void check_operator(pare_match *m, const pare_node *node)
{
    const struct opcode *opcode = node->opcode;
    if (opcode->is_uncovered || (!*opcode->domain && !opcode->definition))
        match_obstruct(m, "opset %d has no operator %s", opcode->version, opcode->name);

    const char *reason = why_not_emit(m, node->graph, opcode);
    if (reason && !stays_lacked(node))
        match_obstruct(m, "no %s can be added: %s", opcode->name, reason);
    check_operands(m, node);
    check_signature(m, node);
}

static const char *check_draft(pare_match *m, pare_node *node)
{
    if (node->draft && !node->draft->is_copy)
        check_operator(m, node);
    if (pare_graph_is_sealed(node->graph) || outdates_function(m, node))
        match_obstruct(m, "a function made by as-function stays as it is");

    for (size_t i = 0; i < node->input_count; i++) {
        pare_value *input = final_value(node->inputs[i].value);
        node->inputs[i].value = input;
        if (input && !node_can_read(node, input))
            match_obstruct(m, "\"%s\" would be used before it is computed", input->name);
    }
    return m->changes.obstacle;
}

/* The next draft that `node` reads and that is not placed yet. */
static pare_node *next_needed(pare_node *node)
{
    struct draft *draft = node->draft;
    for (; draft->inputs_placed < node->input_count; draft->inputs_placed++) {
        pare_node *producer = pare_value_producer(node->inputs[draft->inputs_placed].value);
        if (producer && producer->draft && !producer->draft->is_placed)
            return producer;
    }
    return NULL;
}

/* Lists the drafts so that each follows those that it reads. */
static const char *order_drafts(pare_match *m)
{
    struct list ordered = {0};
    struct list stack = {0};
    for (size_t i = 0; i < m->changes.drafts.count; i++) {
        pare_node *first = m->changes.drafts.items[i];
        if (!first->draft->is_placed)
            match_record(m, &stack, first);

        while (stack.count > 0 && !model_has_failed(m->model)) {
            pare_node *node = stack.items[stack.count - 1];
            node->draft->is_visited = true;
            pare_node *needed = next_needed(node);
            if (needed && needed->draft->is_visited)
                return "a new node would read its own result";
            if (!needed)
                node->draft->is_placed = true;
            match_record(m, needed ? &stack : &ordered, needed ? needed : list_pop(&stack));
        }
    }
    if (!model_has_failed(m->model))
        m->changes.drafts = ordered;
    return NULL;
}

static const char *check_drafts(pare_match *m, const struct list *drafts)
{
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < drafts->count; i++)
        fault = check_draft(m, drafts->items[i]);
    return fault;
}

static void check_outputs(pare_match *m, const struct port_list *ports)
{
    for (size_t i = 0; i < ports->count; i++) {
        const pare_value *output = ports->values[i];
        bool is_own = output->graph == ports->graph && !is_gone(output);
        if (!is_own && !node_can_read(ports->graph->owner, output))
            match_obstruct(m, "the output \"%s\" is not defined in its graph", output->name);
    }
}

static void mark_listed_inputs(const struct changes *changes, bool is_listed)
{
    for (size_t i = 0; i < changes->input_lists.count; i++) {
        const struct port_list *ports = changes->input_lists.items[i];
        for (size_t j = 0; j < ports->count; j++)
            ports->values[j]->is_listed_input = is_listed;
    }
}

static const char *check_ports(pare_match *m)
{
    const struct changes *changes = &m->changes;
    for (size_t i = 0; i < changes->output_lists.count; i++)
        check_outputs(m, changes->output_lists.items[i]);

    mark_listed_inputs(changes, true);
    for (size_t i = 0; i < changes->new_values.count; i++) {
        const pare_value *value = changes->new_values.items[i];
        if (value->is_input && !value->is_listed_input)
            match_obstruct(m, "the new input \"%s\" is in no list of inputs", value->name);
    }
    mark_listed_inputs(changes, false);
    return changes->obstacle;
}

/* False when the value is unused, and its node stays for the sake of another output. */
static bool is_worth_replacing(const pare_value *old)
{
    return old->use_count > 0 || !pare_node_is_used(old->producer);
}

static bool asks_for_nothing(const struct changes *changes)
{
    for (size_t i = 0; i < changes->replaced.count; i++) {
        if (is_worth_replacing(changes->replaced.items[i]))
            return false;
    }
    const struct list *requests[] = {
        &changes->superseded,        &changes->removed_initializers,
        &changes->renames,           &changes->declarations,
        &changes->removed_functions, &changes->output_lists,
        &changes->input_lists,       &changes->opsets,
    };
    for (size_t i = 0; i < sizeof requests / sizeof(const struct list *); i++) {
        if (requests[i]->count > 0)
            return false;
    }
    return changes->ir_version == 0;
}

const char *validate_changes(pare_match *m)
{
    struct changes *changes = &m->changes;
    if (changes->obstacle)
        return changes->obstacle;
    if (asks_for_nothing(changes))
        return "the rewrite changes nothing";
    if (!shorten_chains(&changes->replaced))
        return "values would replace each other";

    const char *fault = check_drafts(m, &changes->drafts);
    if (!fault)
        fault = check_drafts(m, &changes->nested_drafts);
    if (!fault)
        fault = order_drafts(m);
    if (!fault)
        fault = check_ports(m);
    return fault ? fault : check_replacements(m);
}
