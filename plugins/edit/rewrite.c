/* A pass made of text: `match` lines are the pattern, and `replace` lines take its place.
 *
 *     [pass.silu]
 *     plugin = rewrite
 *     match = y = Mul(x, Sigmoid(x))
 *     replace = y = com.acme::SiLU(x)
 *
 * The rule's author answers for its validity.
 */
#include "support/arguments/text-option.h"

static pare_status configure(pare_registry *r, const pare_options *options, void *data)
{
    (void)data;
    const char *pattern = join_lines(r, options, "match");
    const char *replacement = pattern ? join_lines(r, options, "replace") : NULL;
    if (!replacement)
        return PARE_FAILED;
    if (pare_add_replacement(r, pattern, replacement) != PARE_OK)
        return point_at_error(r, options, "match", "replace");
    return PARE_OK;
}

static pare_status init(pare_registry *r)
{
    pare_add_option(r, "match", PARE_OPTION_LIST, NULL, "A statement of the pattern");
    pare_add_option(r, "replace", PARE_OPTION_LIST, NULL, "A statement of the replacement");
    return pare_on_configure(r, configure, NULL);
}

PARE_PLUGIN("rewrite", "Replace a pattern, both given as text", init);
