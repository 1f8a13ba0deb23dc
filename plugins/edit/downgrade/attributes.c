/* Undoing a change that brought an attribute, or a value of one. */
#include "edit/downgrade/change.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { REASON_SIZE = 200 };

pare_node *edited(struct downgrade *d)
{
    if (!d->draft)
        d->draft = pare_edit(d->m, d->node);
    return d->draft;
}

const char *forget_attribute(struct downgrade *d, const char *name)
{
    if (pare_node_attribute(d->node, name))
        pare_remove_attribute(edited(d), name);
    return NULL;
}

const char *reason(struct downgrade *d, const char *format, ...)
{
    char *text = pare_scratch(d->m, REASON_SIZE, 1);
    if (!text)
        return format;

    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, REASON_SIZE, format, arguments);
    va_end(arguments);
    return text;
}

const char *undo_any_value(struct downgrade *d, const struct change *change)
{
    return forget_attribute(d, change->attribute);
}

const char *undo_number(struct downgrade *d, const struct change *change)
{
    int64_t number = pare_node_int(d->node, change->attribute, change->number);
    if (number != change->number)
        return reason(d, "%s = %lld needs opset %d", change->attribute, (long long)number,
                      change->version);
    return forget_attribute(d, change->attribute);
}

static const char *refuse_text(struct downgrade *d, const struct change *change)
{
    return reason(d, "%s = \"%s\" needs opset %d", change->attribute,
                  pare_node_string(d->node, change->attribute, ""), change->version);
}

const char *undo_text(struct downgrade *d, const struct change *change)
{
    if (strcmp(pare_node_string(d->node, change->attribute, change->text), change->text) != 0)
        return refuse_text(d, change);
    return forget_attribute(d, change->attribute);
}

const char *undo_new_text(struct downgrade *d, const struct change *change)
{
    bool is_new = strcmp(pare_node_string(d->node, change->attribute, ""), change->text) == 0;
    return is_new ? refuse_text(d, change) : NULL;
}

const char *undo_ones(struct downgrade *d, const struct change *change)
{
    size_t count;
    const int64_t *numbers = pare_node_ints(d->node, change->attribute, &count);
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] != 1)
            return reason(d, "%s other than 1 need opset %d", change->attribute, change->version);
    }
    return forget_attribute(d, change->attribute);
}
