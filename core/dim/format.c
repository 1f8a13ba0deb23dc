/* Dims as text, with Python's operators and precedence: "2*((height + 1)//2) - min(n, 1)". */
#include "dim/form.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct writer {
    char *next;
    size_t left;
    bool failed;
};

static void write_text(struct writer *w, const char *text)
{
    size_t length = strlen(text);
    if (length >= w->left) {
        w->failed = true;
        return;
    }
    memcpy(w->next, text, length + 1);
    w->next += length;
    w->left -= length;
}

static void write_magnitude(struct writer *w, int64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    write_text(w, digits + (number < 0));
}

static void write_sign(struct writer *w, int64_t number, bool first)
{
    if (first)
        write_text(w, number < 0 ? "-" : "");
    else
        write_text(w, number < 0 ? " - " : " + ");
}

static bool needs_parentheses(const struct atom *atom)
{
    if (atom->kind == ATOM_NAMED)
        return strpbrk(atom->name, " +-*/%(),") != NULL;
    return atom->kind == ATOM_QUOTIENT || atom->kind == ATOM_REMAINDER;
}

static void write_dim(struct writer *w, pare_dim dim);

static void write_operand(struct writer *w, pare_dim dim)
{
    const struct atom *atom = dim_shifted_atom(dim);
    bool bare = pare_dim_is_constant(dim, NULL) ||
                (atom && dim.private_number == 0 && !needs_parentheses(atom));
    write_text(w, bare ? "" : "(");
    write_dim(w, dim);
    write_text(w, bare ? "" : ")");
}

static void write_atom(struct writer *w, const struct atom *atom)
{
    switch (atom->kind) {
    case ATOM_NAMED:
        write_text(w, atom->name);
        break;
    case ATOM_AXIS:
        w->failed = true;
        break;
    case ATOM_QUOTIENT:
    case ATOM_REMAINDER:
        write_operand(w, atom->a);
        write_text(w, atom->kind == ATOM_QUOTIENT ? "//" : "%");
        write_operand(w, atom->b);
        break;
    case ATOM_MIN:
    case ATOM_BROADCAST:
        write_text(w, atom->kind == ATOM_MIN ? "min(" : "broadcast(");
        write_dim(w, atom->a);
        write_text(w, ", ");
        write_dim(w, atom->b);
        write_text(w, ")");
        break;
    }
}

static void write_term(struct writer *w, const struct term *term, bool first)
{
    write_sign(w, term->coefficient, first);
    if (term->coefficient != 1 && term->coefficient != -1) {
        write_magnitude(w, term->coefficient);
        write_text(w, "*");
    }
    for (int i = 0; i < term->degree; i++) {
        bool enclosed = needs_parentheses(term->atoms[i]);
        write_text(w, i > 0 ? "*" : "");
        write_text(w, enclosed ? "(" : "");
        write_atom(w, term->atoms[i]);
        write_text(w, enclosed ? ")" : "");
    }
}

static void write_dim(struct writer *w, pare_dim dim)
{
    const struct atom *atom = dim_shifted_atom(dim);
    if (atom && dim.private_number == 0) {
        write_atom(w, atom);
        return;
    }
    const struct pare_expression *expression = dim.private_expression;
    for (int i = 0; i < expression->count; i++)
        write_term(w, &expression->terms[i], i == 0);
    if (dim.private_number != 0 || expression->count == 0) {
        write_sign(w, dim.private_number, expression->count == 0);
        write_magnitude(w, dim.private_number);
    }
}

bool pare_dim_format(pare_dim dim, char *text, size_t size)
{
    struct writer w = {text, size, !pare_dim_is_known(dim)};
    if (!w.failed)
        write_dim(&w, dim);
    if (w.failed)
        snprintf(text, size, "?");
    return !w.failed;
}
