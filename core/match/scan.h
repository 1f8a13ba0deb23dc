/* The words, numbers and lists of pattern text. */
#ifndef CORE_MATCH_SCAN_H
#define CORE_MATCH_SCAN_H

#include "match/pattern.h"

struct scanner {
    struct arena *arena;
    const char *next;
    const char *line_start;
    size_t line;
    struct text_error *error;
};

/* Records the first error, and returns false. */
bool text_fail(struct arena *arena, struct text_error *error, struct position position,
               const char *format, ...) PARE_PRINTF(4, 5);

/* All of these skip blanks first. */

struct position scan_position(struct scanner *scanner);
char scan_peek(struct scanner *scanner);
/* Takes `symbol` if it comes next. */
bool scan_symbol(struct scanner *scanner, const char *symbol);
/* Reports that `what` should have come next, and returns false. */
bool scan_expected(struct scanner *scanner, const char *what);
bool scan_at_number(struct scanner *scanner);
/* Whether an operator, with its attributes or operands, comes next. */
bool scan_at_call(struct scanner *scanner);
/* Goes on to the next line that is not empty; false at the end of the text. */
bool scan_next_line(struct scanner *scanner);

/* These give NULL or false after an error. */

const char *scan_word(struct scanner *scanner, const char *what);
/* PARE_UNDEFINED after an error. */
pare_dtype scan_dtype(struct scanner *scanner, const char *what);
/* "Add|com.acme::Op", without the blanks that it may have had. */
const char *scan_operators(struct scanner *scanner);
bool scan_number(struct scanner *scanner, double *number);
/* A number, a string, a list of numbers or an element type, as an attribute with no name. */
pare_attribute *scan_value(struct scanner *scanner);

#endif
