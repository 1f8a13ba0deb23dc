/* Einsum. Axes with one letter broadcast against each other, and so do the ellipses. */
#include "ops/shapes/rules.h"

#include <string.h>

enum { ELLIPSIS = '.', LETTER_LIMIT = 'z' + 1 };

/* The letters of one operand, with one ELLIPSIS for "...". */
struct subscripts {
    int count;
    bool has_ellipsis;
    unsigned char letters[PARE_MAX_RANK + 1];
};

struct equation {
    const char *rest; /* what has not been read yet */
    int uses[LETTER_LIMIT];
    pare_dim sizes[LETTER_LIMIT];
    struct shape ellipsis;
};

static bool is_letter(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

/* Stops at the first character that cannot belong to them. */
static struct subscripts read_subscripts(struct equation *e)
{
    struct subscripts s = {0};
    for (;;) {
        e->rest += strspn(e->rest, " ");
        bool is_ellipsis = !s.has_ellipsis && strncmp(e->rest, "...", 3) == 0;
        if (s.count > PARE_MAX_RANK || (!is_ellipsis && !is_letter(*e->rest)))
            return s;
        s.letters[s.count++] = (unsigned char)*e->rest;
        s.has_ellipsis |= is_ellipsis;
        e->rest += is_ellipsis ? 3 : 1;
    }
}

static bool skip(struct equation *e, const char *text)
{
    if (strncmp(e->rest, text, strlen(text)) != 0)
        return false;
    e->rest += strlen(text);
    return true;
}

/* ONNX's checker keeps a letter's first size, also where runtimes broadcast it. */
static pare_dim joint_size(pare_dim first, pare_dim next)
{
    if (!pare_dim_is_known(first) || (pare_dim_is(first, 1) && !pare_dim_is(next, 1)))
        return pare_dim_unknown();
    return pare_dim_broadcast(first, next);
}

static pare_status read_operand(pare_inference *c, struct equation *e, struct shape shape)
{
    struct subscripts s = read_subscripts(e);
    int hidden = shape.rank - (s.count - s.has_ellipsis);
    if (shape.rank >= 0 && (hidden < 0 || (hidden > 0 && !s.has_ellipsis)))
        return pare_contradiction(c, "its equation does not fit an input of rank %d", shape.rank);

    struct shape ellipsis = {0};
    int axis = 0;
    for (int i = 0; i < s.count; i++) {
        unsigned char letter = s.letters[i];
        if (letter == ELLIPSIS) {
            shape_append(&ellipsis, &shape, axis, axis + hidden);
            axis += hidden;
            continue;
        }
        pare_dim size = shape_at(&shape, axis++);
        e->sizes[letter] = e->uses[letter]++ ? joint_size(e->sizes[letter], size) : size;
    }
    return shape_broadcast(c, &e->ellipsis, &ellipsis);
}

/* With no arrow, the result has the ellipsis and then each letter that is used once. */
static struct shape implicit_result(const struct equation *e)
{
    struct shape shape = e->ellipsis;
    for (int letter = 0; letter < LETTER_LIMIT; letter++) {
        if (e->uses[letter] == 1)
            shape_push(&shape, e->sizes[letter]);
    }
    return shape;
}

static struct shape explicit_result(struct equation *e)
{
    struct subscripts s = read_subscripts(e);
    struct shape shape = {0};
    for (int i = 0; i < s.count; i++) {
        if (s.letters[i] == ELLIPSIS)
            shape_append(&shape, &e->ellipsis, 0, e->ellipsis.rank);
        else
            shape_push(&shape, e->sizes[s.letters[i]]);
    }
    return shape;
}

static pare_status infer_einsum(pare_inference *c, const pare_node *node)
{
    struct equation e = {.rest = pare_node_string(node, "equation", "?")};
    size_t count = 0;
    do {
        pare_status status = read_operand(c, &e, shape_of_input(node, count++));
        if (status != PARE_OK)
            return status;
    } while (skip(&e, ","));

    struct shape shape = skip(&e, "->") ? explicit_result(&e) : implicit_result(&e);
    if (*e.rest != '\0' || count != pare_node_input_count(node))
        shape.rank = PARE_UNKNOWN;
    return infer_result(c, node, &shape);
}

const struct shape_rule einsum_shape_rules[] = {
    {"", "Einsum", infer_einsum},
    {0},
};
