/* Warning of a misspelt operator in a rule, which would else just never fire.
 *
 * It is no error: some runtimes keep operators of their own in the standard domain.
 */
#include "engine/rule.h"

#include <string.h>

static bool is_in_model(const pare_model *model, const char *name)
{
    for (size_t i = 0; i < model->opcode_list.count; i++) {
        if (opcode_is(model->opcode_list.items[i], name))
            return true;
    }
    return false;
}

/* NULL when no standard operator is near. */
static const char *nearest_operator(const struct catalogue *catalogue, const char *name)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < catalogue->families.count; i++) {
        const struct operator_family *family = catalogue->families.items[i];
        size_t distance = *family->domain ? SIZE_MAX : pare_name_distance(name, family->name);
        if (distance < least) {
            least = distance;
            nearest = family->name;
        }
    }
    return nearest;
}

static void check_name(pare_match *m, const pare_registry *pass, const char *name)
{
    const struct catalogue *catalogue = m->inferrer->opcodes.catalogue;
    if (strstr(name, "::") || catalogue_first_version(catalogue, "", name) > 0 ||
        is_in_model(m->model, name))
        return;

    const char *nearest = nearest_operator(catalogue, name);
    const char *text =
        nearest ? arena_printf(&m->ledger->arena,
                               "no standard operator \"%s\"; did you mean \"%s\"?", name, nearest)
                : arena_printf(&m->ledger->arena,
                               "no standard operator \"%s\"; any other is written DOMAIN::%s", name,
                               name);
    ledger_tell(m->ledger, EVENT_WARNING, pass, text);
}

/* `operators` is a list such as "Add|Sub", or NULL. */
static void check_names(pare_match *m, const pare_registry *pass, const char *operators)
{
    char *rest = operators ? arena_text(&m->ledger->arena, operators) : NULL;
    while (rest)
        check_name(m, pass, strsep(&rest, "|"));
}

static void check_statements(pare_match *m, const pare_registry *pass,
                             const struct pattern *pattern)
{
    for (size_t i = 0; pattern && i < pattern->statements.count; i++) {
        const struct statement *statement = pattern->statements.items[i];
        check_names(m, pass, statement->operators);
    }
}

void check_spelling(pare_match *m, const pare_registry *pass)
{
    for (size_t i = 0; i < pass->rules.count; i++) {
        const struct rule *rule = pass->rules.items[i];
        if (!rule->pattern)
            check_names(m, pass, rule->operators);
        check_statements(m, pass, rule->pattern);
        check_statements(m, pass, rule->replacement);
    }
}
