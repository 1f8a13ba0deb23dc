/* What the files of the parser share. Its functions give NULL or false after an error. */
#ifndef CORE_PATTERN_PARSER_H
#define CORE_PATTERN_PARSER_H

#include "pattern/lexer.h"

struct parser {
    struct lexer lexer;
    struct pattern *pattern;
    size_t call_count;
};

/* parse.c */

/* The pattern's one record of a name. */
struct name *parser_name(struct parser *parser, const char *text);

/* parse-test.c */

bool at_reference(struct parser *parser);
bool parse_reference(struct parser *parser, struct reference *reference);
/* What stands between "<" and ">". */
bool parse_settings(struct parser *parser, struct list *settings);
/* What follows the "[" of `x:[1, $c, ...]`. */
bool parse_dims(struct parser *parser, struct term *term);
bool parse_condition(struct parser *parser);

#endif
