#include "engine/sweep.h"

enum {
    /* Rules are tried at once on what a rule has made, but only so many times in a row that
     * leave no fewer nodes. */
    MOST_GENERATIONS = 8,
    VISITS_PER_PROGRESS = 4096
};

bool sweep_must_stop(const struct sweeper *sweeper)
{
    const struct ledger *ledger = sweeper->match.ledger;
    return model_has_failed(ledger->model) || ledger->rewrite_count >= sweeper->rewrite_limit ||
           ledger->rewrite_count >= ledger->settings.stop_after;
}

static bool can_be_root(const struct opcode *opcode, const struct rule *rule)
{
    if (rule->traits)
        return opcode->definition && (opcode->definition->traits & rule->traits);
    return !rule->operators || opcode_is(opcode, rule->operators);
}

/* The rules whose root can be this operator, in the pipeline's order. */
static const struct list *rules_for(struct sweeper *sweeper, struct opcode *opcode)
{
    if (opcode->rules_stamp == sweeper->sweep_count)
        return &opcode->rules;

    opcode->rules_stamp = sweeper->sweep_count;
    opcode->rules.count = 0;
    for (size_t i = 0; i < sweeper->rules.count; i++) {
        struct rule *rule = sweeper->rules.items[i];
        if (can_be_root(opcode, rule))
            list_push(&opcode->rules, &sweeper->match.model->arena, rule);
    }
    return &opcode->rules;
}

static void try_rule(pare_match *m, const struct rule *rule, pare_node *node)
{
    if (rule->pattern && !m->ledger->settings.explain && !pattern_may_match(rule->pattern, node))
        return;

    pare_status status = PARE_OK;
    bool takes_every_node = !rule->operators && !rule->traits;
    match_begin(m, rule->pass, node->graph, node);
    if (rule->pattern)
        match_pattern(m, rule);
    else if (takes_every_node || !pare_node_is_opaque(node))
        status = rule->callback(m, rule->data);
    match_end(m, status);
}

/* True when one of them has changed the model. */
static bool try_rules(struct sweeper *sweeper, pare_node *node)
{
    size_t rewrites = sweeper->match.ledger->rewrite_count;
    const struct list *rules = rules_for(sweeper, node->opcode);
    for (size_t i = 0; i < rules->count && sweeper->match.ledger->rewrite_count == rewrites; i++)
        try_rule(&sweeper->match, rules->items[i], node);
    return sweeper->match.ledger->rewrite_count != rewrites;
}

static void warn_of_contradiction(struct sweeper *sweeper, pare_node *node)
{
    if (!node->contradiction || node->has_warned)
        return;

    node->has_warned = true;
    ledger_tell(sweeper->match.ledger, EVENT_WARNING, NULL,
                arena_printf(&sweeper->match.ledger->arena, "%s \"%s\" cannot run: %s",
                             node->opcode->name, pare_node_label(node), node->contradiction));
}

static void explain_if_asked(struct sweeper *sweeper, pare_node *node)
{
    const char *subject = sweeper->match.ledger->settings.explain;
    if (!subject || !node_has_name(node, subject))
        return;

    for (size_t i = 0; i < sweeper->rules.count; i++)
        explain_inner_node(&sweeper->match, sweeper->rules.items[i], node);
}

/* Where the sweep goes on after a rewrite: at the new nodes, if they took the root's place. */
static pare_node *node_after_rewrite(const struct sweeper *sweeper, pare_node *root)
{
    pare_node *next = root->is_removed ? pare_next_node(root) : root;
    pare_node *first = sweeper->match.first_new_node;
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

/* Gives the nodes that rewrites have just made, from this one on, all their tries again. */
static void renew_generations(pare_node *node)
{
    for (; node && node->generation > 0; node = node->next)
        node->generation = 1;
}

static void sweep_graph(struct sweeper *sweeper, pare_graph *graph)
{
    pare_node *node = graph->first;
    size_t fewest_nodes = graph->node_count;
    while (node && !sweep_must_stop(sweeper)) {
        if (++sweeper->visit_count % VISITS_PER_PROGRESS == 0)
            ledger_tell(sweeper->match.ledger, EVENT_PROGRESS, NULL, NULL);
        if (node->is_stale)
            infer_node(sweeper->match.inferrer, node);
        warn_of_contradiction(sweeper, node);

        if (node->generation <= MOST_GENERATIONS && try_rules(sweeper, node)) {
            node = node_after_rewrite(sweeper, node);
            if (graph->node_count < fewest_nodes) {
                fewest_nodes = graph->node_count;
                renew_generations(node);
            }
            continue;
        }

        explain_if_asked(sweeper, node);
        node->generation = 0;
        for (size_t i = 0; i < node->subgraph_count; i++)
            sweep_graph(sweeper, pare_node_subgraph(node, i));
        node = pare_next_node(node);
    }
}

/* The main graph, and then each function body; NULL after the last. Inferring a call leaves
 * the callee with the caller's types, so each body is inferred just before its turn. */
static pare_graph *enter_body(struct sweeper *sweeper, size_t index)
{
    pare_model *model = sweeper->match.model;
    pare_graph *body = index == 0 ? model->graph : pare_model_function(model, index - 1);
    if (!body || sweep_must_stop(sweeper))
        return NULL;

    infer_body(sweeper->match.inferrer, body);
    return body;
}

void sweep_rules(struct sweeper *sweeper)
{
    sweeper->sweep_count++;
    last_bits_refresh(&sweeper->match.last_bits);
    pare_graph *body;
    for (size_t i = 0; (body = enter_body(sweeper, i)); i++) {
        if (!pare_graph_is_sealed(body))
            sweep_graph(sweeper, body);
    }
}

struct walk {
    struct sweeper *sweeper;
    pare_registry *pass;
    const struct walker *walker;
};

static pare_status call_walker(pare_graph *graph, void *data)
{
    const struct walk *walk = data;
    pare_match *m = &walk->sweeper->match;
    if (sweep_must_stop(walk->sweeper))
        return PARE_FAILED;

    match_begin(m, walk->pass, graph, NULL);
    match_end(m, walk->walker->callback(m, graph, walk->walker->data));
    return PARE_OK;
}

void sweep_walker(struct sweeper *sweeper, pare_registry *pass, const struct walker *walker)
{
    struct walk walk = {sweeper, pass, walker};
    ledger_tell(sweeper->match.ledger, EVENT_PROGRESS, pass, NULL);
    last_bits_refresh(&sweeper->match.last_bits);
    if (walker->main_graph_only) {
        infer_model(sweeper->match.inferrer);
        call_walker(sweeper->match.model->graph, &walk);
        return;
    }

    pare_graph *body;
    for (size_t i = 0; (body = enter_body(sweeper, i)); i++) {
        if (!pare_graph_is_sealed(body))
            pare_walk_graph(body, call_walker, &walk);
    }
}
