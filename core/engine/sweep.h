/* Sweeps: taking rules, or a pass that walks by hand, through every graph of the model. */
#ifndef CORE_ENGINE_SWEEP_H
#define CORE_ENGINE_SWEEP_H

#include "engine/rule.h"

struct sweeper {
    pare_match match;
    struct list rules; /* of the sweep under way */
    size_t sweep_count;
    size_t visit_count;
    size_t rewrite_limit; /* at which the stage under way counts as never settling */
};

bool sweep_must_stop(const struct sweeper *sweeper);
/* Tries `sweeper->rules` on every node. */
void sweep_rules(struct sweeper *sweeper);
void sweep_walker(struct sweeper *sweeper, pare_registry *pass, const struct walker *walker);

#endif
