/* Drafts the planned conversion.
 *
 * Most nodes need no edit: their outputs follow their inputs. A value exists in at most two
 * types, and the second is made where it is first needed, in the graph that defines the value.
 * The model's own Casts between the two types go, unless one is just that second form.
 */
#include "edit/cast.h"
#include "edit/dtype/conversion.h"
#include "support/graph/operator-list.h"
#include "support/graph/value-list.h"

#include <stdio.h>

static const pare_type *with_dtype(pare_model *model, const pare_type *type, pare_dtype dtype)
{
    const pare_type *element = pare_type_element(type);
    switch (pare_type_kind(type)) {
    case PARE_KIND_TENSOR:
        return pare_tensor_type(model, dtype, pare_type_rank(type), pare_type_dims(type));
    case PARE_KIND_SEQUENCE:
        return pare_sequence_type(model, with_dtype(model, element, dtype));
    case PARE_KIND_OPTIONAL:
        return pare_optional_type(model, with_dtype(model, element, dtype));
    default:
        return NULL;
    }
}

/* Declares `value` as the file declares `like`, but for the element type. */
static void declare_like(struct conversion *c, pare_value *value, const pare_value *like,
                         pare_dtype dtype)
{
    const pare_type *declared = pare_value_declared_type(like);
    if (declared)
        pare_declare(c->m, value, with_dtype(pare_match_model(c->m), declared, dtype));
}

static void name_after(struct conversion *c, pare_value *value, const pare_value *like,
                       pare_dtype dtype)
{
    char name[256];
    snprintf(name, sizeof name, "%.200s_%s", pare_value_name(like), pare_dtype_name(dtype));
    pare_rename_value(c->m, value, name);
}

static bool can_change(const struct conversion *c, const pare_value *value)
{
    return tensor_dtype(c, value) == c->from ||
           (is_float_container(c, value) && !c->sequences_stay);
}

static void define(struct conversion *c, pare_value *value, pare_value *holder, bool changes)
{
    struct fact *fact = fact_of(c, value);
    fact->holder = holder;
    fact->dtype = changes ? c->to : tensor_dtype(c, value);
    if (changes)
        declare_like(c, holder, value, c->to);
    c->has_changed |= changes;
}

static void define_constant(struct conversion *c, pare_value *value)
{
    const pare_tensor *tensor = pare_value_constant(value);
    if (!tensor || !can_change(c, value) || fact_of(c, value)->is_needed_as_is ||
        pare_value_use_count(value) == 0) {
        define(c, value, value, false);
        return;
    }
    pare_value *converted = pare_new_constant(c->m, convert_tensor(c, tensor));
    pare_replace(c->m, value, converted);
    define(c, value, converted, true);
}

/* The value in the type that it does not have. */
static pare_value *draft_other(struct conversion *c, pare_value *value, pare_dtype dtype)
{
    c->has_changed = true;
    if (pare_value_constant(value) && dtype == c->to)
        return pare_new_constant(c->m, convert_tensor(c, pare_value_constant(value)));
    return draft_cast(c->m, value, dtype);
}

/* The value in a type, for `user` in `graph`; with no user, for the graph's outputs. */
static pare_value *in_dtype(struct conversion *c, pare_value *value, pare_dtype dtype,
                            pare_graph *graph, pare_node *user)
{
    pare_value *source = source_of(c, value);
    struct fact *fact = fact_of(c, source);
    if (dtype == PARE_UNDEFINED || dtype == fact->dtype)
        return source;
    if (fact->other)
        return fact->other;

    for (; graph != pare_value_graph(source); graph = pare_node_graph(user))
        user = pare_graph_owner(graph);
    if (user)
        pare_focus(c->m, user);
    else
        pare_focus_graph(c->m, graph);
    fact->other = draft_other(c, source, dtype);
    name_after(c, fact->other, source, dtype);
    return fact->other;
}

static void adopt_cast(struct conversion *c, pare_node *cast)
{
    pare_value *view = pare_node_output(cast, 0);
    pare_value *source = source_of(c, view);
    struct fact *fact = fact_of(c, source);
    pare_dtype dtype = tensor_dtype(c, view);
    if (pare_value_use_count(view) == 0) {
        pare_remove_node(c->m, cast);
        return;
    }
    if (!node_is_listed(cast, "", "Cast") || pare_node_input(cast, 0) != source ||
        pare_node_graph(cast) != pare_value_graph(source))
        return;
    if (pare_value_is_output(view) && fact_of(c, view)->output_dtype != dtype)
        return;
    if (!fact->other && fact->dtype != dtype)
        fact->other = view;
}

static pare_node *edit(struct conversion *c, pare_node *node, pare_node **draft)
{
    if (!*draft) {
        pare_focus(c->m, node);
        *draft = pare_edit(c->m, node);
        c->has_changed = true;
    }
    return *draft;
}

static pare_value *input_for(struct conversion *c, pare_node *node, size_t index)
{
    pare_value *input = pare_node_input(node, index);
    if (!input)
        return NULL;
    return in_dtype(c, input, needed_dtype(c, node, index), pare_node_graph(node), node);
}

static void convert_attributes(struct conversion *c, pare_node *node, pare_node **draft)
{
    if (node_is_listed(node, "", "QuantizeLinear") &&
        pare_node_int(node, "precision", 0) == c->from)
        pare_set_int(edit(c, node, draft), "precision", c->to);
    if (!can_change(c, pare_node_output(node, 0)))
        return;

    const char *name = dtype_attribute(node);
    if (name && (pare_node_int(node, name, 0) || pare_node_input_count(node) == 0))
        pare_set_int(edit(c, node, draft), name, c->to);

    if (node_is_listed(node, "", "ConstantOfShape")) {
        const pare_tensor *fill = pare_node_tensor(node, "value");
        if (!fill)
            fill = pare_tensor_from(c->m, c->from, 1, (int64_t[]){1}, PARE_FLOAT, (float[]){0});
        pare_set_tensor(edit(c, node, draft), "value", convert_tensor(c, fill));
    }
}

static void draft_graph(struct conversion *c, pare_graph *graph);

static void draft_node(struct conversion *c, pare_node *node)
{
    /* All that the node reads is drafted before the node is. */
    for (size_t i = 0; i < pare_node_subgraph_count(node); i++)
        draft_graph(c, pare_node_subgraph(node, i));
    for (size_t i = 0; i < pare_node_input_count(node); i++)
        input_for(c, node, i);

    pare_node *draft = NULL;
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        pare_value *input = input_for(c, node, i);
        if (input != pare_node_input(node, i))
            pare_set_input(edit(c, node, &draft), i, input);
    }

    bool stays = node_stays(c, node);
    if (!stays)
        convert_attributes(c, node, &draft);
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        pare_value *output = pare_node_output(node, i);
        bool is_fixed = stays || (c->from == PARE_FLOAT && output_stays_float(node, i));
        if (output)
            define(c, output, draft ? pare_node_output(draft, i) : output,
                   !is_fixed && can_change(c, output));
    }
}

static void draft_inputs(struct conversion *c, pare_graph *graph)
{
    struct value_list inputs = {0};
    bool has_new_input = false;
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        pare_value *input = pare_graph_input(graph, i);
        if (pare_value_constant(input))
            continue;
        bool changes = can_change(c, input) && !input_stays(c, input);
        pare_value *holder = input;
        if (changes && pare_value_initializer(input)) {
            const pare_type *type = pare_value_declared_type(input);
            holder = pare_new_input(c->m, pare_value_name(input),
                                    with_dtype(pare_match_model(c->m), type, c->to),
                                    convert_tensor(c, pare_value_initializer(input)));
            pare_replace(c->m, input, holder);
            has_new_input = true;
        }
        define(c, input, holder, changes);
        value_list_add(c->m, &inputs, holder);
    }
    if (has_new_input)
        pare_set_graph_inputs(c->m, graph, inputs.items, inputs.count);
}

/* What takes the place of a graph output whose producer gives the other type. */
static pare_value *draft_output_cast(struct conversion *c, pare_graph *graph, pare_value *output)
{
    const struct fact *fact = fact_of(c, output);
    pare_focus_graph(c->m, graph);
    pare_value *cast = draft_other(c, output, fact->output_dtype);
    declare_like(c, cast, output, fact->output_dtype);
    if (!pare_value_is_input(output) && pare_value_graph(output) == graph) {
        pare_rename_value(c->m, cast, pare_value_name(output));
        name_after(c, fact->holder, output, fact->dtype);
    }
    return cast;
}

/* The source in a type, as a value that is free to take the name of a graph output. */
static pare_value *heir_of_view(struct conversion *c, pare_value *source, pare_dtype dtype)
{
    if (dtype != fact_of(c, source)->dtype)
        return draft_other(c, source, dtype);
    if (!pare_value_is_output(source))
        return source;
    return pare_node_output(pare_new_node(c->m, "Identity", &source, 1, 1), 0);
}

static void replace_view(struct conversion *c, pare_value *view)
{
    pare_value *source = source_of(c, view);
    if (fact_of(c, source)->other == view)
        return;
    pare_dtype dtype = fact_of(c, view)->output_dtype;
    pare_focus(c->m, pare_value_producer(view));
    declare_like(c, view, view, dtype);
    pare_replace(c->m, view, heir_of_view(c, source, dtype));
    c->has_changed = true;
}

/* Another graph may return such a value too, and cannot see a Cast in this one. */
static void forget_casts_of_outer_values(struct conversion *c, const pare_graph *graph)
{
    for (size_t i = 0; i < pare_graph_output_count(graph); i++) {
        const pare_value *output = pare_graph_output(graph, i);
        struct fact *fact = fact_of(c, output);
        if (pare_value_graph(output) != graph && fact->as_output != output)
            fact->as_output = NULL;
    }
}

static void draft_outputs(struct conversion *c, pare_graph *graph)
{
    struct value_list outputs = {0};
    bool has_new_output = false;
    for (size_t i = 0; i < pare_graph_output_count(graph); i++) {
        pare_value *output = pare_graph_output(graph, i);
        struct fact *fact = fact_of(c, output);
        if (!fact->as_output) {
            fact->as_output = output;
            if (fact->source)
                replace_view(c, output);
            else if (fact->output_dtype != PARE_UNDEFINED && fact->output_dtype != fact->dtype)
                fact->as_output = draft_output_cast(c, graph, output);
        }
        has_new_output |= fact->as_output != output;
        value_list_add(c->m, &outputs, fact->as_output);
    }
    forget_casts_of_outer_values(c, graph);
    if (has_new_output)
        pare_set_graph_outputs(c->m, graph, outputs.items, outputs.count);
}

static void draft_graph(struct conversion *c, pare_graph *graph)
{
    pare_focus_graph(c->m, graph);
    draft_inputs(c, graph);
    for (pare_value *value = pare_first_initializer(graph); value;
         value = pare_next_initializer(value)) {
        if (!fact_of(c, value)->holder)
            define_constant(c, value);
    }
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        pare_value *result = pare_node_output(node, 0);
        pare_focus(c->m, node);
        if (result && fact_of(c, result)->source)
            adopt_cast(c, node);
        else if (pare_value_constant(result))
            define_constant(c, result);
        else
            draft_node(c, node);
    }
    draft_outputs(c, graph);
}

void draft_conversion(struct conversion *c)
{
    for_each_top_graph(c, draft_graph);
}
