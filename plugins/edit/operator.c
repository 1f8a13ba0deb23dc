/* A vendor's operator, declared in text. Its `body` computes it in standard operators, which gives
 * the shapes of its results, and the function that `as-function` writes for it. See
 * docs/defining-operators.md.
 */
#include "support/arguments/text-option.h"

#include <strings.h>

static const struct {
    const char *name;
    pare_trait trait;
} traits[] = {
    {"commutative", PARE_COMMUTATIVE},           {"elementwise", PARE_ELEMENTWISE},
    {"moves-elements", PARE_MOVES_ELEMENTS},     {"quantization", PARE_QUANTIZATION},
    {"quantized-kernel", PARE_QUANTIZED_KERNEL}, {"random", PARE_RANDOM},
    {"reads-shape", PARE_READS_SHAPE},           {"reshapes", PARE_RESHAPES},
    {"plain-arithmetic", PARE_PLAIN_ARITHMETIC}, {"step", PARE_STEP},
};

static unsigned trait_named(const char *name)
{
    for (size_t i = 0; i < sizeof traits / sizeof *traits; i++) {
        if (strcasecmp(traits[i].name, name) == 0)
            return traits[i].trait;
    }
    return 0;
}

static pare_status add_traits(pare_registry *r, const pare_options *options, pare_operator *op)
{
    for (size_t i = 0; i < pare_option_count(options, "trait"); i++) {
        const char *name = pare_option_item(options, "trait", i);
        if (!trait_named(name))
            return pare_option_error(
                r, "trait", i, 0, "no trait \"%s\"; write one a line, such as elementwise", name);
        pare_operator_add_traits(op, trait_named(name));
    }
    return PARE_OK;
}

static pare_status set_dtypes(pare_registry *r, const pare_options *options, pare_operator *op)
{
    uint64_t dtypes = 0;
    for (size_t i = 0; i < pare_option_count(options, "type"); i++) {
        const char *name = pare_option_item(options, "type", i);
        if (pare_dtype_named(name) == PARE_UNDEFINED)
            return pare_option_error(
                r, "type", i, 0, "no element type \"%s\"; write one a line, such as float16", name);
        dtypes |= PARE_DTYPE_BIT(pare_dtype_named(name));
    }
    if (dtypes)
        pare_operator_set_dtypes(op, dtypes);
    return PARE_OK;
}

static pare_status configure(pare_registry *r, const pare_options *options, void *data)
{
    (void)data;
    const char *call = join_lines(r, options, "call");
    bool has_body = pare_option_count(options, "body") > 0;
    const char *body = has_body ? join_lines(r, options, "body") : NULL;
    if (!call || (has_body && !body))
        return PARE_FAILED;

    pare_operator *op = pare_define_operator(r, call, body);
    if (!op)
        return point_at_error(r, options, "call", "body");
    return add_traits(r, options, op) == PARE_OK ? set_dtypes(r, options, op) : PARE_FAILED;
}

static pare_status init(pare_registry *r)
{
    pare_add_option(r, "call", PARE_OPTION_TEXT, NULL,
                    "The operator and its operands, as in y = com.acme::Op(x, b?)");
    pare_add_option(r, "body", PARE_OPTION_LIST, NULL, "A statement of its body");
    pare_add_option(r, "trait", PARE_OPTION_LIST, NULL, "A trait, such as elementwise");
    pare_add_option(r, "type", PARE_OPTION_LIST, NULL, "An element type that it takes");
    return pare_on_configure(r, configure, NULL);
}

PARE_PLUGIN("operator", "Declare a vendor's operator, given as text", init);
