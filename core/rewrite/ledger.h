/* The ledger of a run: it counts the commits, and passes messages on to the listener. */
#ifndef CORE_REWRITE_LEDGER_H
#define CORE_REWRITE_LEDGER_H

#include "base/arena.h"
#include "ir/ir.h"
#include "operator/pass.h"

enum event {
    EVENT_WARNING,
    EVENT_NOTE,
    EVENT_REWRITE,   /* the text names the nodes; sent only with `describe_rewrites` */
    EVENT_REJECTION, /* the text names the node and the reason; sent only with `explain` */
    EVENT_PROGRESS   /* no text; sent now and then during a sweep */
};

/* `pass` is NULL for an event that comes from none. */
typedef void listener_fn(enum event event, const pare_registry *pass, const char *text, void *data);

struct ledger_settings {
    size_t pass_count;
    size_t stop_after;   /* no rewrite after this many; SIZE_MAX for no limit */
    const char *explain; /* the name of a pass, a node or a node's output; or NULL */
    bool verify_each;
    bool describe_rewrites;
    listener_fn *listener;
    void *listener_data;
};

struct ledger {
    pare_model *model;
    struct ledger_settings settings;
    struct arena arena; /* until the run ends */

    size_t rewrite_count;
    size_t *fired;     /* for each pass */
    size_t reference;  /* the number of the last rewrite that redefined the model, or 0 */
    struct table told; /* the texts that the listener has had */

    /* For `explain`: the attempts that came furthest, which are told if nothing better is. */
    bool has_explained;
    struct list far_misses; /* of texts */
    size_t far_miss_nodes;  /* how many nodes they matched */
    struct list held_back;  /* the operators that rules wanted, and only a newer opset has */
};

/* A warning, a note or a rejection is told only once. */
void ledger_tell(struct ledger *ledger, enum event event, const pare_registry *pass,
                 const char *text);

/* opset-advice.c */

/* Records that `root` would have been rewritten in the opset of `opcode`. */
void ledger_hold_back(struct ledger *ledger, const struct opcode *opcode, const pare_node *root);
/* Tells of those whose nodes are still there, in one note. */
void ledger_advise_opset(struct ledger *ledger);

#endif
