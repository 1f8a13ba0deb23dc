/* Inference: running shape rules, and keeping their results up to date.
 *
 * A node is stale when it is new, or an input or what is known of one has changed. Inferring
 * the stale nodes in order gives what inferring all of them afresh would.
 */
#include "match/state.h"

#include <string.h>

enum {
    DEEPEST_INFERENCE = 2 * MAX_NESTING, /* bodies within bodies, through calls */
    NODES_PER_CALL = 100000              /* calls within calls could take exponential time */
};

/* What is known of one value. */
struct facts {
    const pare_type *type;
    const pare_tensor *constant;
    const pare_dim *contents;
    size_t count;
};

struct pare_inference {
    struct engine *engine;
    pare_node *node;
    struct facts *outputs;
    struct arena *arena;
};

void mark_stale(pare_node *node)
{
    for (; node; node = node->graph->owner)
        node->is_stale = true;
}

/* A dim that has no meaning at this depth is unknown. */
static pare_dim confine(pare_dim dim, int depth)
{
    return dim_depth(dim) <= depth ? dim : pare_dim_unknown();
}

/* With `owner`, each unknown dim becomes that value's own symbol. */
static const pare_type *confine_type(pare_model *model, const pare_type *type, int depth,
                                     const pare_value *owner)
{
    if (!type)
        return NULL;

    pare_dim dims[PARE_MAX_RANK];
    pare_type confined = *type;
    confined.element = confine_type(model, type->element, depth, NULL);
    confined.dims = dims;
    bool is_same = confined.element == type->element;
    for (int axis = 0; axis < type->rank; axis++) {
        int64_t size;
        bool is_negative = pare_dim_is_constant(type->dims[axis], &size) && size < 0;
        dims[axis] = is_negative ? pare_dim_unknown() : confine(type->dims[axis], depth);
        if (owner && !pare_dim_is_known(dims[axis]))
            dims[axis] = dim_of_axis(model->dims, owner->id, axis, depth);
        is_same &= dim_identical(dims[axis], type->dims[axis]);
    }
    return is_same ? type : type_intern(model, &confined);
}

static const struct contents *confine_contents(const pare_value *value, const struct facts *facts)
{
    const struct contents *old = value->contents;
    if (!facts->contents)
        return NULL;

    pare_dim items[PARE_MAX_CONTENTS];
    bool is_same = old && (size_t)old->count == facts->count;
    for (size_t i = 0; i < facts->count; i++) {
        items[i] = confine(facts->contents[i], value->graph->depth);
        is_same = is_same && dim_identical(items[i], old->items[i]);
    }
    if (is_same)
        return old;

    size_t size = facts->count * sizeof *items;
    struct contents *contents = arena_alloc(&value->graph->model->arena, sizeof *contents + size);
    if (contents) {
        contents->count = (int)facts->count;
        memcpy(contents->items, items, size);
    }
    return contents;
}

static void store(pare_value *value, const struct facts *facts)
{
    pare_graph *graph = value->graph;
    const pare_type *type = confine_type(graph->model, facts->type, graph->depth, value);
    const struct contents *contents = confine_contents(value, facts);
    if (type == value->type && contents == value->contents && facts->constant == value->computed)
        return;

    value->type = type;
    value->contents = contents;
    value->computed = facts->constant;
    for (const pare_use *use = value->uses; use; use = use->next)
        mark_stale(use->node ? use->node : graph->owner);
}

static void store_type(pare_value *value, const pare_type *type)
{
    store(value, &(struct facts){.type = type});
}

static struct facts facts_of(const pare_value *value)
{
    const struct contents *contents = value ? value->contents : NULL;
    return (struct facts){
        .type = pare_value_type(value),
        .constant = pare_value_constant(value),
        .contents = contents ? contents->items : NULL,
        .count = contents ? (size_t)contents->count : 0,
    };
}

/* The type with only its constant dims, or with none and no rank. */
static const pare_type *weaken(pare_model *model, const pare_type *type, bool keeps_constants)
{
    if (!type)
        return NULL;

    pare_dim dims[PARE_MAX_RANK];
    pare_type weaker = *type;
    weaker.element = weaken(model, type->element, keeps_constants);
    weaker.rank = keeps_constants ? type->rank : PARE_UNKNOWN;
    weaker.dims = dims;
    for (int axis = 0; axis < weaker.rank; axis++) {
        bool is_constant = pare_dim_is_constant(type->dims[axis], NULL);
        dims[axis] = is_constant ? type->dims[axis] : pare_dim_unknown();
    }
    return type_intern(model, &weaker);
}

static const pare_type *declared_element_type(const pare_value *value)
{
    return weaken(value->graph->model, value->declared, false);
}

/* In a subgraph or a function, a dim's name may stand for another size in each run. */
static const pare_type *trusted_declaration(const struct engine *engine, const pare_value *value)
{
    bool trusts_names = value->graph == engine->model->graph && !engine->settings.distinct_dims;
    return trusts_names ? value->declared : weaken(engine->model, value->declared, true);
}

static void infer_nodes(struct engine *engine, pare_graph *graph, bool even_fresh_ones)
{
    engine->inference_depth++;
    for (pare_node *node = graph->first; node; node = node->next) {
        if ((node->is_stale || even_fresh_ones) && !model_has_failed(engine->model))
            infer_node(engine, node);
    }
    engine->inference_depth--;
}

/* With NULL for `types`, only the declared element types are known. */
static void infer_graph(struct engine *engine, pare_graph *graph, const pare_type *const *types)
{
    for (size_t i = 0; i < graph->input_count; i++) {
        pare_value *input = graph->inputs[i];
        const pare_tensor *constant = pare_value_constant(input);
        input->omitted_by_call = false;
        if (constant && input->is_initializer)
            store_type(input, type_of_tensor(engine->model, constant));
        else
            store_type(input, types && types[i] ? types[i] : declared_element_type(input));
    }
    infer_nodes(engine, graph, true);
    graph->is_inferred = true;
}

static void infer_call(pare_inference *c, pare_graph *body)
{
    struct engine *engine = c->engine;
    bool is_outermost = engine->call_depth == 0;
    if (is_outermost)
        engine->call_budget = NODES_PER_CALL;
    if (engine->call_budget == 0 || engine->inference_depth > DEEPEST_INFERENCE)
        return;

    body->function->call = c->node;
    body->function->is_borrowed = true;
    for (size_t i = 0; i < body->input_count; i++) {
        const pare_value *argument = pare_node_input(c->node, i);
        struct facts facts = facts_of(argument);
        store(body->inputs[i], &facts);
        body->inputs[i]->omitted_by_call = !argument;
    }

    engine->call_depth++;
    infer_nodes(engine, body, true);
    engine->call_depth--;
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
    if (!node || pare_node_is_opaque(node))
        return false;
    const struct definition *definition = node->opcode->definition;
    return node->opcode->function || (definition && definition->shape_rule);
}

/* False when nothing can infer the node. */
static bool run_rule(pare_inference *c)
{
    pare_node *node = c->node;
    const struct definition *definition = node->opcode->definition;
    if (pare_node_is_opaque(node))
        return false;

    if (node->opcode->function)
        infer_call(c, node->opcode->function);
    else if (definition && definition->shape_rule)
        definition->shape_rule(c, node, definition->shape_data);
    else
        return false;
    return true;
}

static void store_output(const struct engine *engine, pare_value *value, struct facts facts,
                         bool has_rule)
{
    const pare_type *type = facts.type;
    bool lacks_dtype = pare_type_kind(type) == PARE_KIND_TENSOR && type->dtype == PARE_UNDEFINED;
    if (!has_rule)
        facts.type = trusted_declaration(engine, value);
    else if (!type)
        facts.type = declared_element_type(value);
    else if (lacks_dtype && pare_type_kind(value->declared) == PARE_KIND_TENSOR)
        facts.type =
            pare_tensor_type(engine->model, value->declared->dtype, type->rank, type->dims);
    store(value, &facts);
}

void infer_node(struct engine *engine, pare_node *node)
{
    if (engine->call_budget > 0)
        engine->call_budget--;
    for (size_t i = 0; i < node->subgraph_count; i++)
        pare_node_subgraph(node, i)->is_inferred = false;

    pare_inference c = {.engine = engine, .node = node, .arena = &engine->facts};
    c.outputs = arena_array(c.arena, node->output_count, sizeof *c.outputs);
    if (!c.outputs) {
        model_no_memory(engine->model);
        return;
    }

    engine->open_inferences++;
    node->contradiction = NULL;
    bool has_rule = run_rule(&c);
    for (size_t i = 0; i < node->subgraph_count; i++) {
        pare_graph *subgraph = pare_node_subgraph(node, i);
        if (!subgraph->is_inferred || node->contradiction)
            infer_graph(engine, subgraph, NULL);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        struct facts facts = node->contradiction ? (struct facts){0} : c.outputs[i];
        if (node->outputs[i])
            store_output(engine, node->outputs[i], facts, has_rule);
    }
    node->is_stale = false;

    if (c.arena->failed)
        model_no_memory(engine->model);
    if (--engine->open_inferences == 0)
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

static void infer_main_graph(struct engine *engine)
{
    pare_graph *graph = engine->model->graph;
    bool is_stale = engine->all_is_stale || engine->calls_are_stale;
    if (engine->all_is_stale) {
        pare_walk_model(engine->model, type_initializers, NULL);
        for (size_t i = 0; i < graph->input_count; i++) {
            if (!pare_value_constant(graph->inputs[i]))
                store_type(graph->inputs[i], trusted_declaration(engine, graph->inputs[i]));
        }
    }
    for (size_t i = 0; is_stale && i < engine->model->functions.count; i++)
        pare_model_function(engine->model, i)->function->is_borrowed = true;

    engine->all_is_stale = false;
    engine->calls_are_stale = false;
    infer_nodes(engine, graph, is_stale);
}

void infer_body(struct engine *engine, pare_graph *body)
{
    if (!body->function) {
        infer_main_graph(engine);
    } else if (body->function->is_borrowed) {
        infer_graph(engine, body, NULL);
        body->function->is_borrowed = false;
    } else {
        infer_nodes(engine, body, false);
    }
}

pare_status engine_infer(struct engine *engine)
{
    const struct list *functions = &engine->model->functions;
    infer_body(engine, engine->model->graph);

    /* Inferring a function borrows those that it calls, so the highest come first. */
    for (int height = MAX_NESTING; height > 0 && functions->count > 0; height--) {
        for (size_t i = 0; i < functions->count; i++) {
            pare_graph *body = functions->items[i];
            if (body->function->height == height)
                infer_body(engine, body);
        }
    }
    return model_status(engine->model, NULL);
}

pare_model *pare_inference_model(const pare_inference *c)
{
    return c->engine->model;
}

void *pare_inference_scratch(pare_inference *c, size_t count, size_t size)
{
    return arena_array(c->arena, count, size);
}

pare_dim pare_inference_symbol(const pare_inference *c, size_t output, int axis)
{
    const pare_value *value = pare_node_output(c->node, output);
    if (!value)
        return pare_dim_unknown();
    return dim_of_axis(c->engine->model->dims, value->id, axis, value->graph->depth);
}

pare_status pare_infer_type(pare_inference *c, size_t output, const pare_type *type)
{
    if (output < c->node->output_count)
        c->outputs[output].type = type;
    return PARE_OK;
}

pare_status pare_infer_tensor(pare_inference *c, size_t output, pare_dtype dtype, int rank,
                              const pare_dim *dims)
{
    return pare_infer_type(c, output, pare_tensor_type(c->engine->model, dtype, rank, dims));
}

pare_status pare_infer_contents(pare_inference *c, size_t output, const pare_dim *contents,
                                size_t count)
{
    if (output < c->node->output_count && count <= PARE_MAX_CONTENTS) {
        c->outputs[output].contents = arena_copy(c->arena, contents, count * sizeof *contents);
        c->outputs[output].count = count;
    }
    return PARE_OK;
}

pare_status pare_infer_constant(pare_inference *c, size_t output, const pare_tensor *tensor)
{
    if (output < c->node->output_count)
        c->outputs[output].constant = tensor;
    return pare_infer_type(c, output, type_of_tensor(c->engine->model, tensor));
}

pare_status pare_infer_as(pare_inference *c, const char *op)
{
    pare_node *node = c->node;
    struct opcode *own = node->opcode;
    struct opcode *other = draft_opcode(&c->engine->match, node->graph, op);
    const struct definition *definition = other ? other->definition : NULL;
    if (!definition || !definition->shape_rule || other == own)
        return PARE_OK;

    /* The rule must see the defaults, the operands and the opset of its own operator. */
    node->opcode = other;
    pare_status status = definition->shape_rule(c, node, definition->shape_data);
    node->opcode = own;
    return status;
}

pare_status pare_infer_body(pare_inference *c, pare_graph *body, const pare_type *const *inputs,
                            size_t count)
{
    if (!body || !body->owner)
        return PARE_REJECTED;

    infer_graph(c->engine, body, count == body->input_count ? inputs : NULL);
    return model_status(c->engine->model, NULL);
}

pare_status pare_contradiction(pare_inference *c, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    c->node->contradiction = arena_vprintf(&c->engine->model->arena, format, arguments);
    va_end(arguments);
    return PARE_REJECTED;
}
