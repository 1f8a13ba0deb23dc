/* Inference: running shape rules, and keeping their results up to date.
 *
 * A node is stale when it is new, or an input or what is known of one has changed. Inferring
 * the stale nodes in order gives what inferring all of them afresh would.
 *
 * Rules also say what a node of the main graph requires of sizes. That holds in every run, and
 * goes on holding when the node is rewritten away, as a rewrite keeps the runs that succeed. It is
 * forgotten when all is stale, for then the model may have been given another meaning.
 */
#include "operator/facts.h"

enum {
    DEEPEST_INFERENCE = 2 * MAX_NESTING, /* bodies within bodies, through calls */
    NODES_PER_CALL = 100000,             /* calls within calls could take exponential time */
    MOST_LESSONS = 12 /* how often in a row all is inferred again with what was learned */
};

static void infer_nodes(struct inferrer *inferrer, pare_graph *graph, bool even_fresh_ones)
{
    if (!graph->may_have_stale_nodes && !even_fresh_ones)
        return;

    graph->may_have_stale_nodes = false;
    inferrer->inference_depth++;
    for (pare_node *node = graph->first; node; node = node->next) {
        if ((node->is_stale || even_fresh_ones) && !model_has_failed(inferrer->model))
            infer_node(inferrer, node);
    }
    inferrer->inference_depth--;
}

static bool gives_unproved(const pare_graph *graph)
{
    for (size_t i = 0; i < graph->output_count; i++) {
        if (graph->outputs[i].value && graph->outputs[i].value->is_unproved)
            return true;
    }
    return false;
}

void infer_graph(struct inferrer *inferrer, pare_graph *graph, const pare_type *const *types)
{
    /* The inputs of a body come from its owner's, and from its own outputs. */
    bool is_unproved = graph->owner && (reads_unproved(graph->owner) || gives_unproved(graph));
    for (size_t i = 0; i < graph->input_count; i++) {
        pare_value *input = graph->inputs[i];
        const pare_tensor *constant = pare_value_constant(input);
        input->omitted_by_call = false;
        struct facts facts = {.is_unproved = is_unproved};
        if (constant && input->is_initializer)
            facts.type = type_of_tensor(inferrer->model, constant);
        else
            facts.type = types && types[i] ? types[i] : declared_element_type(input);
        facts.type = supposed_type(inferrer, input, facts.type);
        store_facts(input, &facts);
    }
    infer_nodes(inferrer, graph, true);
    graph->is_inferred = true;
    if (graph->owner && graph->input_count > 0 && !is_unproved && gives_unproved(graph))
        infer_graph(inferrer, graph, types);
}

static void infer_call(pare_inference *c, pare_graph *body)
{
    struct inferrer *inferrer = c->inferrer;
    bool is_outermost = inferrer->call_depth == 0;
    if (is_outermost)
        inferrer->call_budget = NODES_PER_CALL;
    if (inferrer->call_budget == 0 || inferrer->inference_depth > DEEPEST_INFERENCE)
        return;

    body->function->call = c->node;
    body->function->is_borrowed = true;
    for (size_t i = 0; i < body->input_count; i++) {
        const pare_value *argument = pare_node_input(c->node, i);
        struct facts facts = facts_of(argument);
        store_facts(body->inputs[i], &facts);
        body->inputs[i]->omitted_by_call = !argument;
    }

    inferrer->call_depth++;
    infer_nodes(inferrer, body, true);
    inferrer->call_depth--;
    c->node->calls_failure = graph_must_fail(body);
    c->node->calls_failing_body = graph_holds_failing_body(body);
    if (inferrer->search)
        search_called_body(inferrer->search, body);
    body->function->call = NULL;
    for (size_t i = 0; i < body->input_count; i++)
        body->inputs[i]->omitted_by_call = false;

    /* The body's constants may go with a rewrite there, so only their contents are handed out. */
    for (size_t i = 0; i < c->node->output_count && i < body->output_count; i++) {
        pare_dim contents[PARE_MAX_CONTENTS];
        int count = pare_value_contents(body->outputs[i].value, contents);
        pare_infer_type(c, i, body->outputs[i].value->type);
        if (count >= 0)
            pare_infer_contents(c, i, contents, (size_t)count);
    }
}

bool pare_node_is_inferred(const pare_node *node)
{
    if (!node || node_lacks_meaning(node))
        return false;
    const struct definition *definition = node->opcode->definition;
    return node->opcode->function || (definition && definition->shape_rule);
}

bool pare_node_has_new_form(const pare_node *node)
{
    return node && node->has_new_form && !node_lacks_meaning(node);
}

static bool test_form(const pare_node *node)
{
    const struct definition *definition = node->opcode->definition;
    return definition && definition->form_test && !node_lacks_meaning(node) &&
           definition->form_test(node, definition->form_data);
}

/* False when nothing can infer the node. */
static bool run_rule(pare_inference *c)
{
    pare_node *node = c->node;
    const struct definition *definition = node->opcode->definition;
    if (node_lacks_meaning(node))
        return false;

    if (node->opcode->function)
        infer_call(c, node->opcode->function);
    else if (definition && definition->shape_rule)
        definition->shape_rule(c, node, definition->shape_data);
    else
        return false;
    return true;
}

static void store_output(const struct inferrer *inferrer, pare_value *value, struct facts facts,
                         bool has_rule)
{
    const pare_type *type = facts.type;
    bool lacks_dtype = pare_type_kind(type) == PARE_KIND_TENSOR && type->dtype == PARE_UNDEFINED;
    if (!has_rule) {
        facts.type = trusted_declaration(inferrer, value);
        facts.is_unproved = facts.type != declared_element_type(value);
    } else if (!type) {
        facts.type = declared_element_type(value);
    } else if (lacks_dtype && pare_type_kind(credible_declaration(value)) == PARE_KIND_TENSOR) {
        facts.type =
            pare_tensor_type(inferrer->model, value->declared->dtype, type->rank, type->dims);
    }
    facts.type = supposed_type(inferrer, value, facts.type);
    store_facts(value, &facts);
}

void infer_node(struct inferrer *inferrer, pare_node *node)
{
    if (inferrer->call_budget > 0)
        inferrer->call_budget--;
    for (size_t i = 0; i < node->subgraph_count; i++)
        pare_node_subgraph(node, i)->is_inferred = false;

    pare_inference c = {.inferrer = inferrer, .node = node, .arena = &inferrer->facts};
    c.outputs = arena_array(c.arena, node->output_count, sizeof *c.outputs);
    if (!c.outputs) {
        model_no_memory(inferrer->model);
        return;
    }

    c.reads_unproved = reads_unproved(node);
    inferrer->open_inferences++;
    node->contradiction = NULL;
    node->calls_failure = false;
    node->calls_failing_body = false;
    node->has_new_form = false;
    bool has_rule = run_rule(&c);
    node->has_new_form = test_form(node);
    bool is_unproved = reads_unproved(node);
    for (size_t i = 0; i < node->subgraph_count; i++) {
        pare_graph *subgraph = pare_node_subgraph(node, i);
        if (!subgraph->is_inferred || node->contradiction)
            infer_graph(inferrer, subgraph, NULL);
        is_unproved |= gives_unproved(subgraph);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        struct facts facts = node->contradiction ? (struct facts){0} : c.outputs[i];
        facts.is_unproved = is_unproved;
        if (node->outputs[i])
            store_output(inferrer, node->outputs[i], facts, has_rule);
    }
    node->is_stale = false;

    if (c.arena->failed)
        model_no_memory(inferrer->model);
    if (--inferrer->open_inferences == 0)
        arena_reset(c.arena);
}

static pare_status type_initializers(pare_graph *graph, void *data)
{
    (void)data;
    for (pare_value *value = graph->first_initializer; value; value = value->next_initializer) {
        if (pare_value_constant(value))
            value->type = type_of_tensor(graph->model, value->initializer);
        else if (!value->is_input)
            value->type = NULL;
    }
    return PARE_OK;
}

static void forget_calls(pare_model *model)
{
    for (size_t i = 0; i < model->functions.count; i++) {
        struct function *function = pare_model_function(model, i)->function;
        function->is_borrowed = true;
        function->knows_randomness = false;
    }
    model_find_omissions(model);
}

static void infer_with_news(struct inferrer *inferrer)
{
    inferrer->has_news = false;
    dim_pool_update_ranges(inferrer->model->dims);
    store_input_types(inferrer);
    infer_nodes(inferrer, inferrer->model->graph, true);
}

static void infer_main_graph(struct inferrer *inferrer)
{
    bool is_stale = inferrer->all_is_stale || inferrer->calls_are_stale;
    if (inferrer->all_is_stale) {
        dim_pool_forget(inferrer->model->dims);
        inferrer->has_learned = false;
        inferrer->has_news = false;
        pare_walk_model(inferrer->model, type_initializers, NULL);
        store_input_types(inferrer);
    }
    if (is_stale)
        forget_calls(inferrer->model);

    inferrer->all_is_stale = false;
    inferrer->calls_are_stale = false;
    infer_nodes(inferrer, inferrer->model->graph, is_stale);
    for (int i = 0; i < MOST_LESSONS && inferrer->has_news && !inferrer->is_preparing; i++)
        infer_with_news(inferrer);
}

void infer_body(struct inferrer *inferrer, pare_graph *body)
{
    if (!body->function) {
        infer_main_graph(inferrer);
    } else if (body->function->is_borrowed) {
        infer_graph(inferrer, body, NULL);
        body->function->is_borrowed = false;
    } else {
        infer_nodes(inferrer, body, false);
    }
}

pare_status infer_model(struct inferrer *inferrer)
{
    const struct list *functions = &inferrer->model->functions;
    infer_body(inferrer, inferrer->model->graph);

    /* Inferring a function borrows those that it calls, so the highest come first. */
    for (int height = MAX_NESTING; height > 0 && functions->count > 0; height--) {
        for (size_t i = 0; i < functions->count; i++) {
            pare_graph *body = functions->items[i];
            if (body->function->height == height)
                infer_body(inferrer, body);
        }
    }
    return model_status(inferrer->model, NULL);
}
