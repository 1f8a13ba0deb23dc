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

enum term_kind { TERM_NAME, TERM_ANY, TERM_NUMBER, TERM_INTS };

/* An operand or an output. */
struct term {
    enum term_kind kind;
    struct position position;
    struct name *name;
    double number;
    const pare_attribute *ints;
    uint64_t dtypes; /* 0 for any */
    int rank;        /* PARE_UNKNOWN for any */
    bool is_constant;
    bool is_optional;
    bool is_variadic;
    bool is_shared;
    bool is_near;
};

/* `name = value`, `name = @source.copied` or `@source`. */
struct setting {
    struct position position;
    const char *name;
    pare_attribute *value;
    struct name *source;
    const char *copied;
};

struct statement {
    struct position position;
    const char *operators; /* NULL for `y = x` */
    struct list outputs;   /* of struct term */
    struct list inputs;    /* of struct term */
    struct list settings;  /* of struct setting */
};

struct name {
    const char *text; /* "" for the result of a nested call */
    size_t index;
    const struct statement *definition;
    bool is_read;
    bool is_list;
};

/* A nested call is a statement of its own, before the one that holds it. */
struct pattern {
    struct list statements; /* of struct statement */
    struct list names;      /* of struct name */
};

/* parse.c. These give NULL or false on an error. */

struct pattern *parse_statements(struct arena *arena, const char *text, struct text_error *error);
/* Reads `name = value, ...` into a list of pare_attribute. */
bool parse_attributes(struct arena *arena, const char *text, struct list *attributes,
                      struct text_error *error);
struct name *pattern_find_name(const struct pattern *pattern, const char *text);

/* check.c */

bool check_pattern(struct arena *arena, const struct pattern *pattern, struct text_error *error);
/* `pattern` is NULL when the names are only known as the text is emitted. */
bool check_replacement(struct arena *arena, const struct pattern *replacement,
                       const struct pattern *pattern, struct text_error *error);

#endif
