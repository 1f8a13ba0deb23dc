/* Sweeps: taking rules, or a pass that walks by hand, through every graph of the model. */
#include "match/state.h"

enum {
    /* Rules are tried at once on what a rule has made, but only so many times in a row. */
    MOST_GENERATIONS = 8,
    VISITS_PER_PROGRESS = 4096
};

/* The rules whose root can be this operator, in the pipeline's order. */
static const struct list *rules_for(struct engine *engine, struct opcode *opcode)
{
    if (opcode->rules_stamp == engine->sweep_count)
        return &opcode->rules;

    opcode->rules_stamp = engine->sweep_count;
    opcode->rules.count = 0;
    for (size_t i = 0; i < engine->rules.count; i++) {
        struct rule *rule = engine->rules.items[i];
        if (!rule->operators || opcode_is(opcode, rule->operators))
            list_push(&opcode->rules, &engine->model->arena, rule);
    }
    return &opcode->rules;
}

static void try_rule(pare_match *m, const struct rule *rule, pare_node *node)
{
    pare_status status = PARE_OK;
    match_begin(m, rule->pass, node->graph, node);
    if (rule->pattern)
        match_pattern(m, rule);
    else if (!rule->operators || !pare_node_is_opaque(node))
        status = rule->callback(m, rule->data);
    match_end(m, status);
}

/* True when one of them has changed the model. */
static bool try_rules(struct engine *engine, pare_node *node)
{
    size_t rewrites = engine->rewrite_count;
    const struct list *rules = rules_for(engine, node->opcode);
    for (size_t i = 0; i < rules->count && engine->rewrite_count == rewrites; i++)
        try_rule(&engine->match, rules->items[i], node);
    return engine->rewrite_count != rewrites;
}

static void warn_of_contradiction(struct engine *engine, pare_node *node)
{
    if (!node->contradiction || node->has_warned)
        return;

    node->has_warned = true;
    engine_tell(engine, EVENT_WARNING, NULL,
                arena_printf(&engine->arena, "%s \"%s\" cannot run: %s", node->opcode->name,
                             pare_node_label(node), node->contradiction));
}

/* Where the sweep goes on after a rewrite: at the new nodes, if they took the root's place. */
static pare_node *node_after_rewrite(const struct engine *engine, pare_node *root)
{
    pare_node *next = root->is_removed ? pare_next_node(root) : root;
    pare_node *first = engine->match.first_new_node;
    root->generation++;
    if (!first || first->is_removed || first->graph != root->graph)
        return next;

    pare_node *start = next;
    pare_node *before = next ? next->previous : root->graph->last;
    for (; before && before->generation > 0 && before->order >= first->order;
         before = before->previous)
        start = before;
    return start;
}

static void sweep_graph(struct engine *engine, pare_graph *graph)
{
    pare_node *node = graph->first;
    while (node && !engine_must_stop(engine)) {
        if (++engine->visit_count % VISITS_PER_PROGRESS == 0)
            engine_tell(engine, EVENT_PROGRESS, NULL, NULL);
        if (node->is_stale)
            infer_node(engine, node);
        warn_of_contradiction(engine, node);

        if (node->generation <= MOST_GENERATIONS && try_rules(engine, node)) {
            node = node_after_rewrite(engine, node);
            continue;
        }

        node->generation = 0;
        for (size_t i = 0; i < node->subgraph_count; i++)
            sweep_graph(engine, pare_node_subgraph(node, i));
        node = pare_next_node(node);
    }
}

/* The main graph, and then each function body; NULL after the last. Inferring a call leaves
 * the callee with the caller's types, so each body is inferred just before its turn. */
static pare_graph *enter_body(struct engine *engine, size_t index)
{
    pare_model *model = engine->model;
    pare_graph *body = index == 0 ? model->graph : pare_model_function(model, index - 1);
    if (!body || engine_must_stop(engine))
        return NULL;

    infer_body(engine, body);
    return body;
}

void sweep_rules(struct engine *engine)
{
    engine->sweep_count++;
    pare_graph *body;
    for (size_t i = 0; (body = enter_body(engine, i)); i++) {
        if (!pare_graph_is_sealed(body))
            sweep_graph(engine, body);
    }
}

struct walk {
    struct engine *engine;
    pare_registry *pass;
    const struct walker *walker;
};

static pare_status call_walker(pare_graph *graph, void *data)
{
    const struct walk *walk = data;
    pare_match *m = &walk->engine->match;
    if (engine_must_stop(walk->engine))
        return PARE_FAILED;

    match_begin(m, walk->pass, graph, NULL);
    match_end(m, walk->walker->callback(m, graph, walk->walker->data));
    return PARE_OK;
}

void sweep_walker(struct engine *engine, pare_registry *pass, const struct walker *walker)
{
    struct walk walk = {engine, pass, walker};
    engine_tell(engine, EVENT_PROGRESS, pass, NULL);
    if (walker->main_graph_only) {
        engine_infer(engine);
        call_walker(engine->model->graph, &walk);
        return;
    }

    pare_graph *body;
    for (size_t i = 0; (body = enter_body(engine, i)); i++) {
        if (!pare_graph_is_sealed(body))
            pare_walk_graph(body, call_walker, &walk);
    }
}
