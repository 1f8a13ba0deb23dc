/* Pattern text, parsed. docs/patterns.md describes the syntax. */
#ifndef CORE_PATTERN_PATTERN_H
#define CORE_PATTERN_PATTERN_H

#include "ir/ir.h"

enum { MAX_STATEMENTS = 64, MAX_NAMES = 256 };

/* Both count from 1. */
struct position {
    size_t line;
    size_t column;
};

struct text_error {
    const char *cause; /* NULL while there is none, and when memory ran out */
    struct position position;
};

/* One line of the text, which is not followed by a NUL. */
struct line {
    const char *start;
    int length;
};

/* `$name`, `@name.attribute` or `@name`. */
struct reference {
    struct name *name; /* NULL where there is no reference */
    const char *attribute;
};

enum comparison { EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST };

/* A comparison with its right side: `> 1`, `= 1|4`, `!= $g` or `= @c.alpha`. */
struct test {
    enum comparison comparison;
    struct list values; /* of pare_attribute; empty with a reference */
    struct reference reference;
};

/* `x:[1, $c, _, ...]` has one of these for each item. */
struct dim_test {
    enum { DIM_ANY, DIM_REST, DIM_SIZE, DIM_VARIABLE } kind;
    int64_t size;
    struct name *variable;
};

enum term_kind { TERM_NAME, TERM_ANY, TERM_NUMBER, TERM_INTS, TERM_REFERENCE };

/* An operand or an output. */
struct term {
    enum term_kind kind;
    struct position position;
    struct name *name;
    double number;
    const pare_attribute *ints;
    struct reference reference;
    struct list *dims; /* of struct dim_test; NULL for any shape */
    uint64_t dtypes;   /* 0 for any */
    int rank;          /* PARE_UNKNOWN for any */
    bool is_constant;
    bool is_optional;
    bool is_variadic;
    bool is_shared;
    bool is_near;
};

/* An attribute's name with a test or, with no name, `@source`. */
struct setting {
    struct position position;
    const char *name;
    struct test test;
};

struct statement {
    struct position position;
    struct line line;
    const char *operators;          /* NULL for `y = x`; "" when `operator_from` gives it */
    struct reference operator_from; /* as in `@a(x)` */
    bool is_optional;
    struct list outputs;  /* of struct term */
    struct list inputs;   /* of struct term */
    struct list settings; /* of struct setting */
};

/* A line such as `$c % 16 = 0`. */
struct condition {
    struct position position;
    struct line line;
    struct name *variable;
    int64_t modulus; /* 0 for none */
    struct test test;
};

struct name {
    const char *text; /* "" for the result of a nested call; a variable has its "$" */
    size_t index;
    const struct statement *definition;
    bool is_read;
    bool is_list;
    bool is_variable;
};

/* A nested call is a statement of its own, before the one that holds it. */
struct pattern {
    struct list statements; /* of struct statement */
    struct list conditions; /* of struct condition */
    struct list names;      /* of struct name */
};

/* parse.c. These give NULL or false on an error. A pattern points into its text. */

struct pattern *parse_statements(struct arena *arena, const char *text, struct text_error *error);
/* Reads `name = value, ...` into a list of pare_attribute. */
bool parse_attributes(struct arena *arena, const char *text, struct list *attributes,
                      struct text_error *error);
struct name *pattern_find_name(const struct pattern *pattern, const char *text);

/* The statement of the node that a match starts from. */
const struct statement *pattern_root(const struct pattern *pattern);
/* How many of these terms a node must have, and may have. */
void count_terms(const struct list *terms, size_t *least, size_t *most);

/* check.c */

bool check_pattern(struct arena *arena, const struct pattern *pattern, struct text_error *error);
/* `pattern` is NULL when the names are only known as the text is emitted. */
bool check_replacement(struct arena *arena, const struct pattern *replacement,
                       const struct pattern *pattern, struct text_error *error);
/* The body of an operator is a replacement of its `call`, which is one plain statement. */
bool check_call(struct arena *arena, const struct pattern *call, struct text_error *error);
bool check_body(struct arena *arena, const struct pattern *body, const struct pattern *call,
                struct text_error *error);

#endif
