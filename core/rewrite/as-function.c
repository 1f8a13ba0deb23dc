/* `as-function`: what the new node replaces becomes the body of the function that it calls.
 *
 * The function's inputs and outputs are those of the new node, and the body holds all that lay
 * between them, with other constants as Constant nodes. Names in a body follow from its structure
 * alone, so that equal bodies can be found. An operator that was defined with a body gets that
 * instead.
 */
#include "rewrite/commit.h"
#include "rewrite/emit.h"

struct builder {
    pare_match *m;
    pare_node *call;
    pare_graph *body;
    struct list outer;         /* of pare_value: those of the model that the body has a copy of */
    struct list inner;         /* the copies */
    struct list kept;          /* of pare_node: those of the model that it has a copy of */
    const pare_value *operand; /* of a matched node, that is being copied */
};

static bool has_body(const pare_node *node)
{
    return node->opcode->definition && node->opcode->definition->body;
}

static bool has_stopped(const struct builder *builder)
{
    return builder->m->changes.obstacle || model_has_failed(builder->m->model);
}

/* The latest copy, since a function's values are copied anew for each call. */
static pare_value *inner_value(const struct builder *builder, const pare_value *outer)
{
    for (size_t i = builder->outer.count; outer && i-- > 0;) {
        if (builder->outer.items[i] == outer)
            return builder->inner.items[i];
    }
    return NULL;
}

static const char *numbered(const struct builder *builder, const char *stem, size_t number)
{
    return arena_printf(&builder->m->model->arena, "%s%zu", stem, number);
}

static void pair(struct builder *builder, pare_value *outer, pare_value *inner)
{
    if (outer && inner && match_record(builder->m, &builder->inner, inner))
        match_record(builder->m, &builder->outer, outer);
}

static void add_inputs(struct builder *builder)
{
    const pare_node *call = builder->call;
    pare_value **inputs = match_alloc(builder->m, call->input_count, sizeof(pare_value *));
    for (size_t i = 0; inputs && i < call->input_count; i++) {
        inputs[i] = value_new(builder->body, numbered(builder, "input", i));
        if (!has_body(call))
            pair(builder, call->inputs[i].value, inputs[i]);
    }
    if (!model_has_failed(builder->m->model))
        graph_set_inputs(builder->body, inputs, call->input_count);
}

static void add_output(struct builder *builder, pare_node *node, size_t index, pare_value *outer)
{
    const char *name = numbered(builder, "value", builder->inner.count);
    pair(builder, outer, node_add_output(node, index, name));
}

/* Appends a node of a standard operator, whose output is yet to be added. */
static pare_node *add_standard_node(struct builder *builder, const char *op, pare_dtype dtype,
                                    size_t input_count)
{
    pare_match *m = builder->m;
    if (!pare_can_emit(m, op, dtype)) {
        match_obstruct(m, "as-function needs a %s node of %s, which this opset does not allow", op,
                       pare_dtype_name(dtype));
        return NULL;
    }

    pare_node *node = node_new(builder->body, draft_opcode(m, m->graph, op), input_count, 1);
    if (node)
        graph_insert(builder->body, node, NULL);
    return node;
}

static void copy_constant(struct builder *builder, pare_value *outer)
{
    pare_model *model = builder->m->model;
    const pare_tensor *tensor = pare_value_constant(outer);
    if (outer->use_count > 1 && pare_tensor_bytes(tensor) > builder->m->pass->max_growth) {
        match_obstruct(builder->m,
                       "a copy of \"%s\" would pass max-growth; make it an input of the new node",
                       outer->name);
        return;
    }

    pare_node *node = add_standard_node(builder, "Constant", pare_tensor_dtype(tensor), 0);
    pare_attribute *value = node ? tensor_attribute(model, tensor) : NULL;
    pare_attribute **attributes = arena_copy(&model->arena, &value, sizeof(pare_attribute *));
    if (!value || !attributes)
        return;

    node_set_attributes(node, attributes, 1);
    add_output(builder, node, 0, outer);
}

/* Its inputs have been copied. `caller` is NULL unless it comes from the body of a function. */
static void copy_node(struct builder *builder, const pare_node *source, const pare_node *caller)
{
    if (source->subgraph_count > 0 || source->opcode->function ||
        (source->has_reference && !caller)) {
        match_obstruct(builder->m, "as-function cannot keep a subgraph, a call of a function, "
                                   "or an attribute of a caller");
        return;
    }
    pare_node *node =
        node_new(builder->body, source->opcode, source->input_count, source->output_count);
    if (!node)
        return;

    for (size_t i = 0; i < source->input_count; i++)
        node_connect(node, i, inner_value(builder, source->inputs[i].value));
    for (size_t i = 0; i < source->output_count; i++) {
        if (source->outputs[i])
            add_output(builder, node, i, source->outputs[i]);
    }
    copy_attributes_in_call(node, source, caller);
    graph_insert(builder->body, node, NULL);
}

/* One fusion may build on another, whose body then becomes a part of this one. */
static void copy_callee(struct builder *builder, const pare_node *call)
{
    const pare_graph *callee = call->opcode->function;
    for (size_t i = 0; i < callee->input_count; i++)
        pair(builder, callee->inputs[i], inner_value(builder, pare_node_input(call, i)));
    for (const pare_node *node = callee->first; node; node = node->next)
        copy_node(builder, node, call);
    for (size_t i = 0; i < callee->output_count; i++)
        pair(builder, pare_node_output(call, i), inner_value(builder, callee->outputs[i].value));
}

static pare_value *copy_value(struct builder *builder, pare_value *outer);

/* In the pattern's order, which is the same either way round a commutative operator. */
static void copy_operands(struct builder *builder, const pare_node *node)
{
    size_t count;
    pare_node *const *matched = match_nodes(builder->m, &count);
    bool is_matched = false;
    for (size_t i = 0; i < count; i++) {
        is_matched |= matched[i] == node;
        for (size_t j = 0; j < node->input_count; j++) {
            if (pare_value_producer(node->inputs[j].value) == matched[i])
                copy_value(builder, node->inputs[j].value);
        }
    }
    for (size_t i = 0; i < node->input_count; i++) {
        if (is_matched)
            builder->operand = node->inputs[i].value;
        copy_value(builder, node->inputs[i].value);
    }
}

/* A rule in C may replace more nodes than its pattern names. */
static void copy_producer(struct builder *builder, const pare_value *outer)
{
    pare_node *node = outer->producer;
    if (!node || node->graph != builder->call->graph || builder->kept.count == MAX_STATEMENTS) {
        match_obstruct(builder->m, "as-function needs \"%s\" as an input of the new node",
                       (builder->operand ? builder->operand : outer)->name);
        return;
    }

    match_record(builder->m, &builder->kept, node);
    copy_operands(builder, node);
    if (pare_graph_is_sealed(node->opcode->function))
        copy_callee(builder, node);
    else
        copy_node(builder, node, NULL);
}

static pare_value *copy_value(struct builder *builder, pare_value *outer)
{
    if (!outer || has_stopped(builder) || inner_value(builder, outer))
        return inner_value(builder, outer);

    if (pare_value_constant(outer))
        copy_constant(builder, outer);
    else
        copy_producer(builder, outer);
    return inner_value(builder, outer);
}

/* An output that replaces several values holds what the last of them did. */
static pare_value *replaced_by(const struct list *replaced, const pare_value *output)
{
    pare_value *last = NULL;
    for (size_t i = 0; output && i < replaced->count; i++) {
        pare_value *old = replaced->items[i];
        if (old->successor == output &&
            (!last || pare_node_precedes(last->producer, old->producer)))
            last = old;
    }
    return last;
}

/* A function has no gaps among its outputs, even where every call has one. */
static pare_value *add_filler(struct builder *builder, pare_value *result, size_t index)
{
    pare_node *node = add_standard_node(builder, "Identity", PARE_FLOAT, 1);
    if (!node)
        return NULL;

    node_connect(node, 0, result);
    return node_add_output(node, 0, numbered(builder, "unused", index));
}

static void add_outputs(struct builder *builder)
{
    pare_match *m = builder->m;
    pare_node *call = builder->call;
    pare_value **results = match_alloc(m, call->output_count, sizeof(pare_value *));
    for (size_t i = call->output_count; results && i-- > 0;) {
        pare_value *old = replaced_by(&m->changes.replaced, pare_node_output(call, i));
        results[i] = copy_value(builder, old);
        if (!old)
            pare_drop_output(call, i);
    }
    if (call->output_count == 0 || m->changes.output_lists.count > 0)
        match_obstruct(m, "as-function needs the new node's outputs to replace matched ones");

    for (size_t i = 0; i < call->output_count && !has_stopped(builder); i++) {
        if (!results[i])
            results[i] = add_filler(builder, results[call->output_count - 1], i);
    }
    if (!has_stopped(builder))
        graph_set_outputs(builder->body, results, call->output_count);
}

static bool stays_in_use(const struct builder *builder, const pare_value *value)
{
    if (!value || value->successor)
        return false;

    for (const pare_use *use = value->uses; use; use = use->next) {
        if (list_index(&builder->kept, use->node) == builder->kept.count)
            return true;
    }
    for (size_t i = 0; i < builder->call->input_count; i++) {
        if (builder->call->inputs[i].value == value)
            return true;
    }
    return false;
}

/* A node whose result is still used outside runs twice, and must give the same both times. */
static void check_repetition(const struct builder *builder)
{
    const pare_node *random = NULL;
    bool is_repeated = false;
    for (size_t i = 0; i < builder->kept.count; i++) {
        const pare_node *node = builder->kept.items[i];
        if (pare_node_is_random(node) != PARE_NO)
            random = node;
        for (size_t j = 0; j < node->output_count; j++)
            is_repeated |= stays_in_use(builder, node->outputs[j]);
    }
    if (random && is_repeated)
        match_obstruct(builder->m, "as-function would repeat \"%s\", which may be random",
                       pare_node_label(random));
}

/* The one draft beside constants; else NULL. */
static pare_node *only_new_node(const struct list *drafts)
{
    pare_node *found = NULL;
    for (size_t i = 0; i < drafts->count; i++) {
        pare_node *draft = drafts->items[i];
        if (opcode_is(draft->opcode, "Constant"))
            continue;
        if (found)
            return NULL;
        found = draft;
    }
    return found;
}

static void copy_drafts(pare_match *drafted, pare_value *const *operands,
                        pare_value *const *results, void *data)
{
    struct builder *builder = data;
    for (size_t i = 0; i < builder->body->input_count; i++)
        pair(builder, operands[i], builder->body->inputs[i]);

    const struct list *drafts = &drafted->changes.drafts;
    for (size_t i = 0; i < drafts->count && !has_stopped(builder); i++) {
        const pare_node *draft = drafts->items[i];
        for (size_t j = 0; j < draft->input_count; j++)
            copy_value(builder, draft->inputs[j].value);
        copy_node(builder, draft, NULL);
    }

    /* Each output needs a node of its own. */
    size_t count = builder->call->output_count;
    pare_value **outputs = match_alloc(builder->m, count, sizeof(pare_value *));
    for (size_t i = 0; outputs && i < count && !has_stopped(builder); i++) {
        pare_value *result = copy_value(builder, results[i]);
        bool is_taken = !pare_value_producer(result);
        for (size_t j = 0; j < i; j++)
            is_taken |= outputs[j] == result;
        if (!result)
            match_obstruct(builder->m, "the body gives no output %zu", i + 1);
        else
            outputs[i] = is_taken ? add_filler(builder, result, i) : result;
    }
    if (!has_stopped(builder))
        graph_set_outputs(builder->body, outputs, count);
}

static void add_defined_body(struct builder *builder)
{
    pare_match *m = builder->m;
    const char *fault = body_draft(m->inferrer, &m->pending, builder->call, copy_drafts, builder);
    if (fault)
        match_obstruct(m, "the body of %s does not suit the new node: %s",
                       builder->call->opcode->name, fault);
}

/* A check of the function would then say nothing of that operand. */
static void warn_of_ignored_inputs(const struct builder *builder)
{
    const pare_node *call = builder->call;
    for (size_t i = 0; i < call->input_count; i++) {
        const pare_value *inner = inner_value(builder, call->inputs[i].value);
        if (inner && inner->use_count == 0)
            pare_warn(builder->m,
                      "the function of %s ignores its input %zu, so no check tests that operand; "
                      "define the operator with a body that reads it",
                      call->opcode->name, i + 1);
    }
}

static void build_function(pare_match *m, pare_node *call)
{
    struct builder builder = {
        .m = m, .call = call, .body = graph_new(m->model, call->opcode->name)};
    if (!builder.body)
        return;

    add_inputs(&builder);
    if (has_body(call)) {
        add_defined_body(&builder);
    } else {
        add_outputs(&builder);
        check_repetition(&builder);
    }
    if (has_stopped(&builder))
        return;

    warn_of_ignored_inputs(&builder);
    as_function_call(m, call, builder.body);
}

/* False when no draft has a body. */
static bool build_defined_functions(pare_match *m)
{
    bool has_built = false;
    const pare_node *bodiless = NULL;
    for (size_t i = 0; i < m->changes.drafts.count && !m->changes.obstacle; i++) {
        pare_node *draft = m->changes.drafts.items[i];
        if (has_body(draft)) {
            build_function(m, draft);
            has_built = true;
        } else if (*draft->opcode->domain && !draft->opcode->function) {
            bodiless = draft;
        }
    }
    if (has_built && bodiless)
        pare_warn(m, "%s::%s has no body, so as-function writes no function for it",
                  bodiless->opcode->domain, bodiless->opcode->name);
    return has_built;
}

const char *as_function_build(pare_match *m)
{
    if (build_defined_functions(m))
        return m->changes.obstacle;

    pare_node *call = only_new_node(&m->changes.drafts);
    if (call && *call->opcode->domain)
        build_function(m, call);
    else
        pare_fail(m, "as-function needs a replacement that is one node, in a domain of its own");
    return m->changes.obstacle;
}
