/* Values, their use lists, and what is known of them. */
#include "ir/ir.h"

#include <string.h>

pare_value *value_new(pare_graph *graph, const char *name)
{
    pare_value *value = arena_alloc(&graph->model->arena, sizeof *value);
    if (!value)
        return NULL;

    value->name = name ? name : "";
    value->graph = graph;
    value->id = (uint32_t)graph->model->value_count++;
    return value;
}

bool value_is_fed(const pare_value *value)
{
    return value->is_input && (!value->is_initializer || value->graph->model->ir_version >= 4);
}

void use_link(pare_use *use, pare_value *value)
{
    use->value = value;
    if (!value)
        return;

    use->previous = NULL;
    use->next = value->uses;
    if (use->next)
        use->next->previous = use;
    value->uses = use;
    value->use_count++;
    if (!use->node)
        value->output_uses++;
}

/* The use still names its value, so that a removed node can be read. */
void use_unlink(pare_use *use)
{
    pare_value *value = use->value;
    if (!value)
        return;

    if (use->previous)
        use->previous->next = use->next;
    else
        value->uses = use->next;
    if (use->next)
        use->next->previous = use->previous;
    value->use_count--;
    if (!use->node)
        value->output_uses--;
}

pare_graph *pare_value_graph(const pare_value *value)
{
    return value ? value->graph : NULL;
}

const char *pare_value_name(const pare_value *value)
{
    return value ? value->name : NULL;
}

size_t pare_value_id(const pare_value *value)
{
    return value ? value->id : 0;
}

pare_node *pare_value_producer(const pare_value *value)
{
    return value ? value->producer : NULL;
}

size_t pare_value_index(const pare_value *value)
{
    return value ? value->index : 0;
}

bool pare_value_is_input(const pare_value *value)
{
    return value && value->is_input;
}

bool pare_value_is_output(const pare_value *value)
{
    return value && value->output_uses > 0;
}

const pare_tensor *pare_value_constant(const pare_value *value)
{
    if (!value)
        return NULL;
    if (value->computed)
        return value->computed;
    return value_is_fed(value) ? NULL : value->initializer;
}

const pare_tensor *pare_value_initializer(const pare_value *value)
{
    return value ? value->initializer : NULL;
}

const pare_type *pare_value_type(const pare_value *value)
{
    return value ? value->type : NULL;
}

const pare_type *pare_value_declared_type(const pare_value *value)
{
    return value ? value->declared : NULL;
}

static const pare_type *tensor_type(const pare_value *value)
{
    const pare_type *type = pare_value_type(value);
    return pare_type_kind(type) == PARE_KIND_TENSOR ? type : NULL;
}

pare_dtype pare_value_dtype(const pare_value *value)
{
    return pare_type_dtype(tensor_type(value));
}

int pare_value_rank(const pare_value *value)
{
    return pare_type_rank(tensor_type(value));
}

const pare_dim *pare_value_dims(const pare_value *value)
{
    return pare_type_dims(tensor_type(value));
}

pare_dim pare_value_dim(const pare_value *value, int64_t axis)
{
    int rank = pare_value_rank(value);
    if (rank < 0 || axis < -rank || axis >= rank)
        return pare_dim_unknown();
    return pare_value_dims(value)[axis < 0 ? axis + rank : axis];
}

static int constant_contents(const pare_tensor *tensor, pare_dim *contents)
{
    pare_dtype dtype = pare_tensor_dtype(tensor);
    size_t count = pare_tensor_count(tensor);
    if (count > PARE_MAX_CONTENTS || !(pare_dtype_is_integer(dtype) || dtype == PARE_BOOL))
        return PARE_UNKNOWN;

    int64_t numbers[PARE_MAX_CONTENTS];
    if (!pare_tensor_read_as(tensor, 0, count, PARE_INT64, numbers))
        return PARE_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        bool has_wrapped = dtype == PARE_UINT64 && numbers[i] < 0;
        contents[i] = has_wrapped ? pare_dim_unknown() : pare_dim_of(numbers[i]);
    }
    return (int)count;
}

int pare_value_contents(const pare_value *value, pare_dim contents[PARE_MAX_CONTENTS])
{
    const pare_tensor *tensor = pare_value_constant(value);
    if (tensor)
        return constant_contents(tensor, contents);
    if (!value || !value->contents)
        return PARE_UNKNOWN;

    memcpy(contents, value->contents->items, (size_t)value->contents->count * sizeof *contents);
    return value->contents->count;
}

size_t pare_value_use_count(const pare_value *value)
{
    return value ? value->use_count : 0;
}

const pare_use *pare_first_use(const pare_value *value)
{
    return value ? value->uses : NULL;
}

const pare_use *pare_next_use(const pare_use *use)
{
    return use ? use->next : NULL;
}

pare_node *pare_use_node(const pare_use *use)
{
    return use ? use->node : NULL;
}

size_t pare_use_index(const pare_use *use)
{
    return use ? use->index : 0;
}
