/* A pass made of text: `match` lines are the pattern, and `replace` lines take its place.
 *
 *     [pass.silu]
 *     plugin = rewrite
 *     match = y = Mul(x, Sigmoid(x))
 *     replace = y = com.acme::SiLU(x)
 *
 * The rule's author answers for its validity.
 */
#include <onnxpare/plugin.h>

#include <string.h>

/* The items of a list option, one a line. */
static const char *join_lines(pare_registry *r, const pare_options *options, const char *name)
{
    size_t count = pare_option_count(options, name);
    if (count == 0) {
        pare_option_error(r, name, 0, 0, "a rewrite needs at least one \"%s\" line", name);
        return NULL;
    }
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(pare_option_item(options, name, i)) + 1;

    char *text = pare_registry_alloc(r, size);
    if (!text)
        return NULL;
    char *end = text;
    for (size_t i = 0; i < count; i++) {
        end = stpcpy(end, pare_option_item(options, name, i));
        *end++ = i + 1 < count ? '\n' : '\0';
    }
    return text;
}

static pare_status point_at_error(pare_registry *r, const pare_options *options)
{
    size_t line = 0;
    size_t column = 0;
    const char *cause = pare_text_error(r, &line, &column);
    if (!cause)
        return PARE_FAILED;

    size_t pattern_lines = pare_option_count(options, "match");
    if (line <= pattern_lines)
        return pare_option_error(r, "match", line - 1, column, "%s", cause);
    return pare_option_error(r, "replace", line - pattern_lines - 1, column, "%s", cause);
}

static pare_status configure(pare_registry *r, const pare_options *options, void *data)
{
    (void)data;
    const char *pattern = join_lines(r, options, "match");
    const char *replacement = pattern ? join_lines(r, options, "replace") : NULL;
    if (!replacement)
        return PARE_FAILED;
    if (pare_add_replacement(r, pattern, replacement) != PARE_OK)
        return point_at_error(r, options);
    return PARE_OK;
}

static pare_status init(pare_registry *r)
{
    pare_add_option(r, "match", PARE_OPTION_LIST, NULL, "A statement of the pattern");
    pare_add_option(r, "replace", PARE_OPTION_LIST, NULL, "A statement of the replacement");
    return pare_on_configure(r, configure, NULL);
}

PARE_PLUGIN("rewrite", "Replace a pattern, both given as text", init);
