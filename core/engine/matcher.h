/* What the files of the matcher share. */
#ifndef CORE_ENGINE_MATCHER_H
#define CORE_ENGINE_MATCHER_H

#include "engine/rule.h"

/* The search for the ways in which one pattern matches at one root. */
struct search {
    pare_match *m;
    const struct rule *rule;
    pare_node *root;
    size_t trail[MAX_NAMES]; /* the names bound so far, for backtracking */
    size_t trail_length;
    size_t omissions; /* how often an optional node was taken to be missing */
    bool is_dry;      /* the rule is not called */
    bool has_matched;

    /* The attempt that got furthest, for `--explain`. */
    const struct line *line; /* that is being tried */
    size_t most_nodes;
    const char *reason;
};

/* matcher.c */

/* Notes why an attempt failed after the nodes from `index` on had matched. Returns false. */
bool miss(struct search *search, size_t index, const char *format, ...) PARE_PRINTF(3, 4);

/* match-node.c. These test the node `matched[index]`, and bind the names that they meet. */

bool match_settings(struct search *search, size_t index, const struct list *settings);
bool match_outputs(struct search *search, size_t index, const struct list *terms);
bool match_inputs(struct search *search, size_t index, const struct list *terms, bool is_swapped);
bool match_term(struct search *search, size_t index, const struct term *term, pare_value *value);
void unbind_to(struct search *search, size_t length);

#endif
