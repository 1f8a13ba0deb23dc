/* The calls that a shape rule makes. */
#include "operator/facts.h"

pare_model *pare_inference_model(const pare_inference *c)
{
    return c->inferrer->model;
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
    return dim_of_axis(c->inferrer->model->dims, value->id, axis, value->graph->depth);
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
    return pare_infer_type(c, output, pare_tensor_type(c->inferrer->model, dtype, rank, dims));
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
    return pare_infer_type(c, output, type_of_tensor(c->inferrer->model, tensor));
}

pare_status pare_infer_as(pare_inference *c, const char *op)
{
    pare_node *node = c->node;
    struct opcode *own = node->opcode;
    struct opcode *other = opcode_find(&c->inferrer->opcodes, node->graph, op);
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

    infer_graph(c->inferrer, body, count == body->input_count ? inputs : NULL);
    return model_status(c->inferrer->model, NULL);
}

/* Only the nodes of the main graph are sure to run. With trusted names, nothing is learned, as
 * one misleading name would spread to sizes that it has no part in. */
static bool can_learn(const pare_inference *c)
{
    const struct inferrer *inferrer = c->inferrer;
    return c->node->graph == inferrer->model->graph && !c->node->draft && inferrer->distinct_dims &&
           !inferrer->is_editing && !inferrer->is_supposing && !c->reads_unproved;
}

static void note_lesson(struct inferrer *inferrer, bool is_news)
{
    inferrer->has_learned |= is_news;
    inferrer->has_news |= is_news;
}

void pare_require_equal(pare_inference *c, pare_dim a, pare_dim b)
{
    note_lesson(c->inferrer, can_learn(c) && dim_learn_equal(a, b));
}

void pare_require_nonzero(pare_inference *c, pare_dim dim)
{
    note_lesson(c->inferrer, can_learn(c) && dim_learn_nonzero(dim));
}

pare_status pare_contradiction(pare_inference *c, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    c->node->contradiction = arena_vprintf(&c->inferrer->model->arena, format, arguments);
    va_end(arguments);
    return PARE_REJECTED;
}
