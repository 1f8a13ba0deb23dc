#include "support/axes/equation.h"

#include <string.h>

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

int axis_of(const struct labels *labels, char label)
{
    const char *found = strchr(labels->items, label);
    return found ? (int)(found - labels->items) : -1;
}

bool labels_add(struct labels *labels, char label)
{
    if (labels->count == PARE_MAX_RANK || axis_of(labels, label) >= 0)
        return false;
    labels->items[labels->count++] = label;
    return true;
}

/* They are numbered from the last, as that is how ellipses of two lengths line up. */
static bool add_ellipsis(struct labels *labels, int length)
{
    for (int label = length; label > 0; label--) {
        if (!labels_add(labels, (char)label))
            return false;
    }
    return true;
}

static int count_letters(const char *text, size_t length)
{
    int count = 0;
    for (size_t i = 0; i < length; i++)
        count += strchr(letters, text[i]) != NULL;
    return count;
}

static bool read_labels(const char *text, size_t length, int ellipsis, struct labels *labels)
{
    for (size_t i = 0; i < length; i++) {
        if (strncmp(text + i, "...", 3) == 0 && add_ellipsis(labels, ellipsis))
            i += 2;
        else if (text[i] != ' ' && !(strchr(letters, text[i]) && labels_add(labels, text[i])))
            return false;
    }
    return true;
}

static int count_uses(const struct equation *equation, char label)
{
    return (axis_of(&equation->operands[0], label) >= 0) +
           (axis_of(&equation->operands[1], label) >= 0);
}

/* With no arrow, the result has the ellipsis and then each letter that is used once. */
static bool imply_result(struct equation *equation, int ellipsis)
{
    bool fits = add_ellipsis(&equation->result, ellipsis);
    for (const char *letter = letters; *letter && fits; letter++)
        fits = count_uses(equation, *letter) != 1 || labels_add(&equation->result, *letter);
    return fits;
}

static bool read_result(struct equation *equation, const char *text, int ellipsis)
{
    if (*text == '\0')
        return imply_result(equation, ellipsis);
    if (strncmp(text, "->", 2) != 0 ||
        !read_labels(text + 2, strlen(text + 2), ellipsis, &equation->result))
        return false;
    for (const char *label = equation->result.items; *label; label++) {
        if (count_uses(equation, *label) == 0)
            return false;
    }
    return true;
}

bool equation_read(const pare_node *node, struct equation *equation)
{
    *equation = (struct equation){.operand_count = pare_node_input_count(node)};
    if (equation->operand_count > MAX_OPERANDS)
        return false;

    const char *text = pare_node_string(node, "equation", "?");
    int longest_ellipsis = 0;
    for (size_t i = 0; i < equation->operand_count; i++) {
        if (i > 0 && *text++ != ',')
            return false;
        size_t length = strcspn(text, ",-");
        int rank = pare_value_rank(pare_node_input(node, i));
        int ellipsis = rank - count_letters(text, length);
        struct labels *labels = &equation->operands[i];
        if (ellipsis < 0 || !read_labels(text, length, ellipsis, labels) || labels->count != rank)
            return false;
        if (ellipsis > longest_ellipsis)
            longest_ellipsis = ellipsis;
        text += length;
    }
    return read_result(equation, text, longest_ellipsis);
}
