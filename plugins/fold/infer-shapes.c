/* Writes what inference has proved into the model's `value_info` and outputs.
 *
 * The model's inputs keep their declarations, and so do the outputs of nodes that nothing can
 * infer. The model's outputs keep the names that their author gave their dims.
 *
 * The dims of other values are numbers or have no name, as tract refuses a name once it is given
 * the size. But ONNX Runtime hands the inputs' names on to unnamed dims, and reuses one value's
 * buffer for another whose dims have the same names. So where an input's name may mislead, dims get
 * placeholders, which tract ignores. Values that are computed from different inputs never get the
 * same list of names. The option `dim-names` asks for telling names everywhere.
 *
 * With `only-needed`, a declaration is written only where the stored one may be wrong, or where a
 * placeholder must stop a name from being handed on.
 */
#include "fold/shapes/dim-names.h"
#include "support/graph/dependence.h"

struct writer {
    pare_match *m;
    struct dim_names names;
    struct dim_names placeholders;
    struct map shapes;            /* of struct shared_shape */
    struct dependence dependence; /* on the dynamic inputs */
    bool names_all_dims;
    bool writes_only_needed;
    bool has_misleading_names; /* one name of the inputs may stand for several sizes */
    bool has_changes;
};

struct shared_shape {
    const pare_type *shape;
    const struct input_set *sources; /* those that all values of this shape have in common */
};

static bool is_dynamic(const pare_type *type)
{
    for (int i = 0; i < pare_type_rank(type); i++) {
        if (!pare_dim_is_constant(pare_type_dims(type)[i], NULL))
            return true;
    }
    return pare_type_rank(type) < 0;
}

/* Whether inference could do no more than repeat the declaration. */
static bool rests_on_declaration(const pare_value *value)
{
    const pare_node *producer = pare_value_producer(value);
    return producer ? !pare_node_is_inferred(producer) : !pare_value_constant(value);
}

static void reserve(struct writer *w, const pare_value *value)
{
    const pare_type *declared = pare_value_declared_type(value);
    bool is_clear = dim_names_reserve(&w->names, declared, pare_value_type(value));
    dim_names_reserve(&w->placeholders, declared, NULL);
    if (!is_clear && pare_value_is_input(value) && !pare_graph_owner(pare_value_graph(value)))
        w->has_misleading_names = true;
}

static pare_status reserve_names(pare_graph *graph, void *data)
{
    for (size_t i = 0; i < pare_graph_input_count(graph); i++)
        reserve(data, pare_graph_input(graph, i));
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        for (size_t i = 0; !pare_node_is_inferred(node) && i < pare_node_output_count(node); i++)
            reserve(data, pare_node_output(node, i));
    }
    for (size_t i = 0; i < pare_graph_output_count(graph); i++)
        reserve(data, pare_graph_output(graph, i));
    return PARE_OK;
}

static bool has_shape(const void *item, const void *key)
{
    const struct shared_shape *shared = item;
    return shared->shape == key;
}

/* 0 when the value may share its names with the earlier ones of its shape. */
static uint64_t variant_of(struct writer *w, const pare_value *value)
{
    const struct input_set *sources = dependence_of(&w->dependence, value);
    if (!sources || pare_value_rank(value) < 0 || !is_dynamic(pare_value_type(value)))
        return 0;

    const pare_type *shape = pare_tensor_type(pare_match_model(w->m), PARE_UNDEFINED,
                                              pare_value_rank(value), pare_value_dims(value));
    uint64_t hash = map_hash_pointer(0, shape);
    struct shared_shape *shared = map_find(&w->shapes, hash, has_shape, shape);
    if (shared) {
        sources = dependence_in_common(&w->dependence, shared->sources, value);
        if (!sources)
            return dependence_hash(&w->dependence, value) | 1;
        shared->sources = sources;
    } else if ((shared = pare_scratch(w->m, 1, sizeof *shared))) {
        *shared = (struct shared_shape){shape, sources};
        map_add(w->m, &w->shapes, hash, shared);
    }
    return 0;
}

/* In opset 10, ONNX's inference gives a sliced axis the name of the whole one. */
static bool takes_a_wrong_name(const pare_value *value, pare_dim dim)
{
    const pare_node *slice = pare_value_producer(value);
    if (!pare_node_is(slice, "Slice") || pare_node_opset(slice) != 10)
        return false;

    for (int i = 0; i < pare_value_rank(value); i++) {
        if (pare_dim_same(pare_value_dim(value, i), dim) &&
            !pare_dim_same(pare_value_dim(pare_node_input(slice, 0), i), dim))
            return true;
    }
    return false;
}

static pare_dim spell_dim(struct writer *w, const pare_value *value, pare_dim dim, uint64_t variant)
{
    bool is_output = pare_value_is_output(value);
    if (is_output && pare_graph_owner(pare_value_graph(value)))
        return pare_dim_is_constant(dim, NULL) ? dim : pare_dim_unknown();
    if (w->names_all_dims || is_output || pare_dim_is_constant(dim, NULL))
        return dim_names_spell(&w->names, dim, variant);
    if (variant != 0 || (w->has_misleading_names && !pare_dim_name(dim)) ||
        takes_a_wrong_name(value, dim))
        return dim_names_spell(&w->placeholders, dim, variant);
    return pare_dim_unknown();
}

/* NULL for a type that a file cannot hold. */
static const pare_type *spell(struct writer *w, const pare_value *value, const pare_type *type,
                              uint64_t variant)
{
    pare_model *model = pare_match_model(w->m);
    pare_kind kind = pare_type_kind(type);
    if (kind == PARE_KIND_SEQUENCE || kind == PARE_KIND_OPTIONAL) {
        const pare_type *element = spell(w, value, pare_type_element(type), 0);
        if (!element)
            return NULL;
        return (kind == PARE_KIND_SEQUENCE ? pare_sequence_type : pare_optional_type)(model,
                                                                                      element);
    }
    if (kind != PARE_KIND_TENSOR || pare_type_dtype(type) == PARE_UNDEFINED)
        return NULL;

    pare_dim dims[PARE_MAX_RANK];
    for (int i = 0; i < pare_type_rank(type); i++)
        dims[i] = spell_dim(w, value, pare_type_dims(type)[i], variant);
    return pare_tensor_type(model, pare_type_dtype(type), pare_type_rank(type), dims);
}

/* An author's constant stays only while nothing better is known. */
static pare_dim output_dim(struct writer *w, const pare_value *value, pare_dim declared,
                           pare_dim inferred)
{
    if (pare_dim_is_constant(inferred, NULL))
        return inferred;
    if (pare_dim_name(declared) || (pare_dim_is_known(declared) && !dim_has_text(inferred)))
        return declared;
    return spell_dim(w, value, inferred, 0);
}

static const pare_type *output_type(struct writer *w, const pare_value *value)
{
    const pare_type *declared = pare_value_declared_type(value);
    int rank = pare_value_rank(value);
    if (rank < 0 || pare_value_dtype(value) == PARE_UNDEFINED)
        return declared ? declared : spell(w, value, pare_value_type(value), 0);
    if (rank != pare_type_rank(declared))
        return spell(w, value, pare_value_type(value), 0);

    pare_dim dims[PARE_MAX_RANK];
    for (int i = 0; i < rank; i++)
        dims[i] = output_dim(w, value, pare_type_dims(declared)[i], pare_value_dim(value, i));
    return pare_tensor_type(pare_match_model(w->m), pare_value_dtype(value), rank, dims);
}

static bool is_refuted(const pare_value *value)
{
    const pare_type *declared = pare_value_declared_type(value);
    int rank = pare_type_rank(declared);
    if (rank < 0 || pare_value_rank(value) < 0)
        return false;

    bool differs = rank != pare_value_rank(value);
    for (int i = 0; !differs && i < rank; i++) {
        pare_dim dim = pare_type_dims(declared)[i];
        differs = pare_dim_is_constant(dim, NULL) &&
                  pare_dim_equal(dim, pare_value_dim(value, i)) == PARE_NO;
    }
    return differs;
}

static const pare_type *best_declaration(struct writer *w, const pare_value *value)
{
    const pare_type *declared = pare_value_declared_type(value);
    if (rests_on_declaration(value))
        return declared;
    if (!pare_value_is_output(value))
        return spell(w, value, pare_value_type(value), variant_of(w, value));
    /* What a body declares shapes the results of a loop that runs no iteration. */
    const pare_node *owner = pare_graph_owner(pare_value_graph(value));
    if (owner && !pare_node_is(owner, "If") && !is_refuted(value))
        return declared;
    return output_type(w, value);
}

/* Whether a runtime finds a name for the value's dims other than through inner values. */
static bool is_next_to_a_name(const pare_value *value)
{
    const pare_node *producer = pare_value_producer(value);
    bool is_next = pare_value_declared_type(value) != NULL;
    for (size_t i = 0; i < pare_node_input_count(producer); i++) {
        const pare_value *input = pare_node_input(producer, i);
        is_next |= pare_value_is_input(input) || pare_value_is_output(input);
    }
    return is_next;
}

/* Such as a stored batch of 1 where the input's is dynamic. */
static bool has_unproved_size(const pare_value *value, int axis)
{
    const pare_type *declared = pare_value_declared_type(value);
    return axis < pare_type_rank(declared) &&
           pare_dim_is_constant(pare_type_dims(declared)[axis], NULL) &&
           !pare_dim_is_constant(pare_value_dim(value, axis), NULL);
}

static bool is_needed(const pare_value *value, const pare_type *type)
{
    for (int i = 0; !pare_value_is_output(value) && i < pare_type_rank(type); i++) {
        if (has_unproved_size(value, i))
            return true;
        if (pare_dim_name(pare_type_dims(type)[i]) &&
            (is_next_to_a_name(value) || takes_a_wrong_name(value, pare_value_dim(value, i))))
            return true;
    }
    return is_refuted(value);
}

static void declare(struct writer *w, pare_value *value)
{
    const pare_type *type = best_declaration(w, value);
    if (type == pare_value_declared_type(value))
        return;
    if (w->writes_only_needed && !is_needed(value, type))
        return;
    pare_declare(w->m, value, type);
    w->has_changes = true;
}

/* A stale declaration would contradict what is written for the values that follow from it. */
static void write_body_inputs(struct writer *w, const pare_graph *body)
{
    dependence_add_inputs(&w->dependence, body);
    for (size_t i = 0; i < pare_graph_input_count(body); i++) {
        pare_value *input = pare_graph_input(body, i);
        if (is_refuted(input)) {
            pare_declare(w->m, input, output_type(w, input));
            w->has_changes = true;
        }
    }
}

static void write_graph(struct writer *w, pare_graph *graph);

static void write_node(struct writer *w, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_subgraph_count(node); i++) {
        write_body_inputs(w, pare_node_subgraph(node, i));
        write_graph(w, pare_node_subgraph(node, i));
    }
    dependence_add_node(&w->dependence, node);
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        if (pare_node_output(node, i))
            declare(w, pare_node_output(node, i));
    }
}

static void write_graph(struct writer *w, pare_graph *graph)
{
    for (pare_value *value = pare_first_initializer(graph); value;
         value = pare_next_initializer(value)) {
        if (pare_value_declared_type(value) && pare_value_constant(value))
            declare(w, value);
    }
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node))
        write_node(w, node);
}

static pare_status write_shapes(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct writer w = {.m = m,
                       .names = {.m = m},
                       .placeholders = {.m = m, .are_placeholders = true},
                       .dependence = {.m = m}};
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        const pare_value *input = pare_graph_input(graph, i);
        if (is_dynamic(pare_value_type(input)))
            dependence_add_input(&w.dependence, input);
    }
    w.names_all_dims = pare_option_flag(pare_match_options(m), "dim-names");
    w.writes_only_needed = pare_option_flag(pare_match_options(m), "only-needed");
    pare_walk_graph(graph, reserve_names, &w);
    write_graph(&w, graph);
    return w.has_changes ? pare_commit(m) : PARE_OK;
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "finish");
    pare_add_option(r, "dim-names", PARE_OPTION_FLAG, "no",
                    "Name the dynamic dims of inner values too; tract refuses those");
    pare_add_option(r, "only-needed", PARE_OPTION_FLAG, "no",
                    "Write only the shapes without which a runtime could go wrong");
    return pare_add_model_pass(r, write_shapes, NULL);
}

PARE_PLUGIN("infer-shapes", "Write the inferred types and shapes into the model", init);
