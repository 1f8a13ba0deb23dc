/* float -> float16, or back, in weights, operators, inputs and outputs
 *
 * What must keep its type gets Casts around it. dtype/conversion.h describes the phases.
 */
#include "edit/dtype/conversion.h"

#include <string.h>

static pare_dtype target_of(const pare_options *options)
{
    const char *name = pare_option_text(options, "dtype");
    if (name && strcmp(name, "fp16") == 0)
        return PARE_FLOAT16;
    return name && strcmp(name, "fp32") == 0 ? PARE_FLOAT : PARE_UNDEFINED;
}

static void report_clamping(const struct conversion *c)
{
    size_t count = c->too_large_count + c->too_small_count;
    if (count == 0)
        pare_note(c->m, "0 values were clamped: all fit the range of float16");
    else
        pare_note(c->m, "%zu %s clamped to the range of float16: %zu too large, %zu too near zero",
                  count, count == 1 ? "value was" : "values were", c->too_large_count,
                  c->too_small_count);
}

static void warn_if_left(const struct conversion *c, const pare_value *port)
{
    if (c->keeps_ports)
        return;
    pare_dtype dtype = tensor_dtype(c, port);
    if (dtype == PARE_DOUBLE || dtype == PARE_BFLOAT16)
        pare_warn(c->m, "the model's %s stays, as only float32 and float16 are converted",
                  pare_dtype_name(dtype));
    if (pare_value_is_input(port) && input_stays(c, port))
        pare_warn(c->m,
                  "\"%s\" stays float: its numbers become integers, and float16 counts exactly "
                  "only to 2048",
                  pare_value_name(port));
    if (c->sequences_stay && is_float_container(c, port))
        pare_warn(c->m,
                  "\"%s\" stays %s: some operator needs sequences and optionals of that type, "
                  "and ONNX has no Cast for them",
                  pare_value_name(port), pare_dtype_name(c->from));
}

static void warn_of_ports_left(const struct conversion *c, const pare_graph *graph)
{
    for (size_t i = 0; i < pare_graph_input_count(graph); i++)
        warn_if_left(c, pare_graph_input(graph, i));
    for (size_t i = 0; i < pare_graph_output_count(graph); i++)
        warn_if_left(c, pare_graph_output(graph, i));
}

static pare_status convert(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    const pare_options *options = pare_match_options(m);
    struct conversion c = {.m = m, .to = target_of(options)};
    c.from = c.to == PARE_FLOAT ? PARE_FLOAT16 : PARE_FLOAT;
    c.keeps_ports = pare_option_flag(options, "keep-io-types");
    if (!resolve_types(&c))
        return PARE_FAILED;

    trace_origins(&c);
    keep_listed_nodes(&c);
    plan_conversion(&c);
    warn_of_ports_left(&c, graph);
    draft_conversion(&c);
    if (!c.has_changed)
        return pare_reject(m, "nothing is left that could become %s", pare_dtype_name(c.to));

    pare_focus_graph(m, graph);
    pare_status status = pare_commit(m);
    if (status == PARE_REJECTED)
        return pare_fail(m, "cannot convert the model to %s; --explain convert-dtype says why",
                         pare_dtype_name(c.to));
    if (status == PARE_OK && c.to == PARE_FLOAT16)
        report_clamping(&c);
    return status;
}

static pare_status configure(pare_registry *r, const pare_options *options, void *data)
{
    (void)data;
    if (target_of(options) == PARE_UNDEFINED)
        return pare_option_error(r, "dtype", 0, 0, "the type must be fp16 or fp32");
    pare_announce_float_dtype(r, target_of(options));
    return PARE_OK;
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "convert");
    pare_add_option(r, "dtype", PARE_OPTION_TEXT, NULL, "The type to convert to: fp16 or fp32");
    pare_add_option(r, "keep-io-types", PARE_OPTION_FLAG, "no",
                    "Leave the types of the inputs and outputs as they are");
    pare_add_option(r, "keep-fp32", PARE_OPTION_LIST, NULL,
                    "An operator, or the name of a node, that stays float32");
    pare_add_option(r, "max-growth", PARE_OPTION_SIZE, "0",
                    "No limit: the conversion is asked for");
    pare_on_configure(r, configure, NULL);
    return pare_add_model_pass(r, convert, NULL);
}

PARE_PLUGIN("convert-dtype", "Convert the model between float32 and float16", init);
