/* The words, numbers and lists of pattern text. */
#ifndef CORE_PATTERN_LEXER_H
#define CORE_PATTERN_LEXER_H

#include "pattern/pattern.h"

struct lexer {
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

struct position lex_position(struct lexer *lexer);
char lex_peek(struct lexer *lexer);
/* Takes `symbol` if it comes next. */
bool lex_symbol(struct lexer *lexer, const char *symbol);
/* Reports that `what` should have come next, and returns false. */
bool lex_expected(struct lexer *lexer, const char *what);
bool lex_at_number(struct lexer *lexer);
/* Whether an operator, with its attributes or operands, comes next. */
bool lex_at_call(struct lexer *lexer);
/* All of the line that is being read. */
struct line lex_line(const struct lexer *lexer);
/* Goes on to the next line that is not empty; false at the end of the text. */
bool lex_next_line(struct lexer *lexer);

/* These give NULL or false after an error. */

const char *lex_word(struct lexer *lexer, const char *what);
/* PARE_UNDEFINED after an error. */
pare_dtype lex_dtype(struct lexer *lexer, const char *what);
/* "Add|com.acme::Op", without the blanks that it may have had. */
const char *lex_operators(struct lexer *lexer);
bool lex_number(struct lexer *lexer, double *number);
/* A number, a string, a list of numbers or an element type, as an attribute with no name. */
pare_attribute *lex_value(struct lexer *lexer);

#endif
