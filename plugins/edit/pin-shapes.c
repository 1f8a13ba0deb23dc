/* x: float[batch, 3, height, width] -> x: float[1, 3, 224, 224]
 *
 * The first rewrite pins the inputs and withdraws what the file says of other values' sizes,
 * which may no longer hold. A branch that cannot run at the new sizes goes. The last rewrite
 * writes what inference then proves into the outputs of the model and of its branches.
 */
#include "support/arguments/argument.h"
#include "support/arguments/suggestions.h"
#include "support/graph/failure.h"
#include "support/graph/walk.h"

#include <string.h>

struct dim_pin {
    char *name;
    int64_t size;
};

struct pinning {
    pare_match *m;
    pare_graph *graph;
    struct dim_pin *dims;
    size_t dim_count;
    const pare_type **shapes; /* what `shape` asks for, by the input's id */
    bool has_changed;
    struct problem problem;
};

static void note_zero(const struct pinning *pinning, const char *item, int64_t size)
{
    if (size == 0)
        pare_note(pinning->m,
                  "%s pins a size to 0, which makes the input empty; onnxsim reads 0 as \"stay "
                  "dynamic\", which is -1 in a shape here",
                  item);
}

static bool read_shape(struct pinning *pinning, const char *item)
{
    const char *text;
    struct shape_argument shape;
    pare_value *input = argument_input(pinning->graph, item, &text, &pinning->problem);
    if (!input || !argument_shape(text, &shape, &pinning->problem) ||
        !argument_shape_fits(&shape, input, &pinning->problem))
        return false;
    if (pinning->shapes[pare_value_id(input)])
        return problem_set(&pinning->problem, "this input is given a shape twice");

    const pare_type *declared = pare_value_declared_type(input);
    pare_dim dims[PARE_MAX_RANK] = {0};
    for (int axis = 0; axis < shape.rank; axis++) {
        note_zero(pinning, item, shape.sizes[axis]);
        if (shape.sizes[axis] >= 0)
            dims[axis] = pare_dim_of(shape.sizes[axis]);
        else if (pare_type_rank(declared) != PARE_UNKNOWN)
            dims[axis] = pare_type_dims(declared)[axis];
    }
    pinning->shapes[pare_value_id(input)] =
        pare_tensor_type(pare_match_model(pinning->m), pare_type_dtype(declared), shape.rank, dims);
    return true;
}

static const struct dim_pin *find_pin(const struct pinning *pinning, const char *name)
{
    for (size_t i = 0; name && i < pinning->dim_count; i++) {
        if (strcmp(pinning->dims[i].name, name) == 0)
            return &pinning->dims[i];
    }
    return NULL;
}

static bool some_input_has_dim(struct pinning *pinning, const char *wanted)
{
    struct suggestions suggestions = suggestions_for(wanted, strlen(wanted));
    for (size_t i = 0; i < pare_graph_input_count(pinning->graph); i++) {
        pare_value *input = pare_graph_input(pinning->graph, i);
        const pare_type *type = innermost_type(pare_value_declared_type(input));
        for (int axis = 0; axis < pare_type_rank(type); axis++) {
            const char *name = pare_dim_name(pare_type_dims(type)[axis]);
            if (name && strcmp(name, wanted) == 0)
                return true;
            if (name)
                suggestions_offer(&suggestions, name);
        }
    }
    return suggestions_report(&suggestions, "input dim named", &pinning->problem);
}

static bool read_dim(struct pinning *pinning, const char *item)
{
    struct dim_pin pin;
    const char *equals = strrchr(item, '=');
    const char *end = equals ? argument_size(equals + 1, &pin.size) : NULL;
    if (!end || *end != '\0' || pin.size < 0)
        return problem_set(&pinning->problem, "give a dim's name and its size, as in batch=1");

    size_t length = (size_t)(equals - item);
    pin.name = pare_scratch(pinning->m, length + 1, 1);
    if (!pin.name)
        return false;
    memcpy(pin.name, item, length);
    if (find_pin(pinning, pin.name))
        return problem_set(&pinning->problem, "this dim is given a size twice");

    note_zero(pinning, item, pin.size);
    pinning->dims[pinning->dim_count++] = pin;
    return some_input_has_dim(pinning, pin.name);
}

typedef pare_dim dim_edit_fn(const struct pinning *pinning, pare_dim dim);

static pare_dim apply_pins(const struct pinning *pinning, pare_dim dim)
{
    const struct dim_pin *pin = find_pin(pinning, pare_dim_name(dim));
    return pin ? pare_dim_of(pin->size) : dim;
}

static pare_dim keep_free_names(const struct pinning *pinning, pare_dim dim)
{
    const char *name = pare_dim_name(dim);
    return name && !find_pin(pinning, name) ? dim : pare_dim_unknown();
}

static pare_dim forget(const struct pinning *pinning, pare_dim dim)
{
    (void)pinning;
    (void)dim;
    return pare_dim_unknown();
}

static const pare_type *edit_dims(const struct pinning *pinning, const pare_type *type,
                                  dim_edit_fn *edit)
{
    pare_model *model = pare_match_model(pinning->m);
    if (pare_type_kind(type) == PARE_KIND_SEQUENCE)
        return pare_sequence_type(model, edit_dims(pinning, pare_type_element(type), edit));
    if (pare_type_kind(type) == PARE_KIND_OPTIONAL)
        return pare_optional_type(model, edit_dims(pinning, pare_type_element(type), edit));
    if (pare_type_kind(type) != PARE_KIND_TENSOR)
        return type;

    pare_dim dims[PARE_MAX_RANK];
    for (int axis = 0; axis < pare_type_rank(type); axis++)
        dims[axis] = edit(pinning, pare_type_dims(type)[axis]);
    return pare_tensor_type(model, pare_type_dtype(type), pare_type_rank(type), dims);
}

static bool default_fits(const pare_tensor *tensor, const pare_type *type)
{
    if (pare_tensor_rank(tensor) != pare_type_rank(type))
        return false;
    for (int axis = 0; axis < pare_type_rank(type); axis++) {
        int64_t size;
        if (pare_dim_is_constant(pare_type_dims(type)[axis], &size) &&
            size != pare_tensor_dims(tensor)[axis])
            return false;
    }
    return true;
}

static bool pin_input(struct pinning *pinning, pare_value *input)
{
    const pare_type *declared = pare_value_declared_type(input);
    const pare_type *asked = pinning->shapes[pare_value_id(input)];
    const pare_type *pinned = edit_dims(pinning, asked ? asked : declared, apply_pins);
    if (pinned == declared)
        return true;
    if (pare_value_initializer(input) && !default_fits(pare_value_initializer(input), pinned))
        return problem_set(&pinning->problem,
                           "cannot pin the input \"%s\": its default value has another shape",
                           pare_value_name(input));

    pare_declare(pinning->m, input, pinned);
    pinning->has_changed = true;
    return true;
}

static void withdraw_sizes(pare_value *value, void *data)
{
    const struct pinning *pinning = data;
    const pare_type *declared = pare_value_declared_type(value);
    const pare_node *producer = pare_value_producer(value);
    bool is_in_main_graph = pare_value_graph(value) == pinning->graph;
    if (!declared || (!producer && (is_in_main_graph || pare_value_initializer(value))))
        return;

    /* What the file says is all that is known of an unknown operator. */
    if (producer && !pare_node_is_defined(producer) && !pare_node_function(producer))
        pare_declare(pinning->m, value, edit_dims(pinning, declared, apply_pins));
    else if (is_in_main_graph && pare_value_is_output(value))
        pare_declare(pinning->m, value, edit_dims(pinning, declared, keep_free_names));
    else
        pare_declare(pinning->m, value, edit_dims(pinning, declared, forget));
}

static pare_status pin_inputs(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    const pare_options *options = pare_match_options(m);
    pare_model *model = pare_match_model(m);
    struct pinning pinning = {.m = m, .graph = graph};
    pinning.dims = pare_scratch(m, pare_option_count(options, "dim") + 1, sizeof *pinning.dims);
    pinning.shapes = pare_scratch(m, pare_model_value_limit(model) + 1, sizeof *pinning.shapes);
    if (!pinning.dims || !pinning.shapes)
        return PARE_FAILED;

    for (size_t i = 0; i < pare_option_count(options, "shape"); i++) {
        const char *item = pare_option_item(options, "shape", i);
        if (!read_shape(&pinning, item))
            return pare_fail(m, "cannot pin %s: %s", item, pinning.problem.text);
    }
    for (size_t i = 0; i < pare_option_count(options, "dim"); i++) {
        const char *item = pare_option_item(options, "dim", i);
        if (!read_dim(&pinning, item))
            return pare_fail(m, "cannot pin %s: %s", item, pinning.problem.text);
    }
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        if (!pin_input(&pinning, pare_graph_input(graph, i)))
            return pare_fail(m, "%s", pinning.problem.text);
    }
    if (!pinning.has_changed)
        return pare_reject(m, "the inputs have these shapes already");

    walk_model_values(model, withdraw_sizes, &pinning);
    pare_redefine_model(m);
    return pare_commit(m);
}

/* The declared type, with each dim that is proved constant. */
static const pare_type *with_proved_sizes(pare_model *model, const pare_value *output)
{
    const pare_type *declared = pare_value_declared_type(output);
    int rank = pare_value_rank(output);
    if (pare_type_kind(declared) != PARE_KIND_TENSOR || rank == PARE_UNKNOWN)
        return declared;

    pare_dim dims[PARE_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        if (pare_dim_is_constant(pare_value_dim(output, axis), NULL))
            dims[axis] = pare_value_dim(output, axis);
        else if (pare_type_rank(declared) == rank)
            dims[axis] = pare_type_dims(declared)[axis];
    }
    return pare_tensor_type(model, pare_type_dtype(declared), rank, dims);
}

static pare_status size_outputs(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    bool is_main = graph == pare_model_graph(pare_match_model(m));
    if (!is_main && !pare_node_is(pare_graph_owner(graph), "If"))
        return PARE_OK;

    const pare_node *misfit = is_main ? first_misfit(graph) : NULL;
    if (misfit)
        return pare_fail(m, "with these input shapes, %s \"%s\" cannot run", pare_node_op(misfit),
                         pare_node_label(misfit));

    bool has_changed = false;
    for (size_t i = 0; i < pare_graph_output_count(graph); i++) {
        pare_value *output = pare_graph_output(graph, i);
        const pare_type *type = with_proved_sizes(pare_match_model(m), output);
        if (pare_value_is_input(output) || pare_value_graph(output) != graph ||
            type == pare_value_declared_type(output))
            continue;
        pare_declare(m, output, type);
        has_changed = true;
    }
    return has_changed ? pare_commit(m) : pare_reject(m, "the outputs have their sizes already");
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "edit");
    pare_add_option(r, "shape", PARE_OPTION_LIST, NULL,
                    "An input and its shape, as in x:1,3,224,224; -1 leaves a dim as it is");
    pare_add_option(r, "dim", PARE_OPTION_LIST, NULL,
                    "A named dim of the inputs and its size, as in batch=1");
    pare_add_model_pass(r, pin_inputs, NULL);
    pare_add_node_rule(r, "If", drop_failing_branch, NULL);
    return pare_add_graph_pass(r, size_outputs, NULL);
}

PARE_PLUGIN("pin-shapes", "Give the inputs fixed sizes", init);
