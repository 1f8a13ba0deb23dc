/* Telling a stage that is slow to settle from one whose rules undo each other. */
#ifndef CORE_ENGINE_PROGRESS_H
#define CORE_ENGINE_PROGRESS_H

#include "ir/ir.h"

enum advance {
    STALLED,    /* the model has grown, or is as it was before */
    REARRANGED, /* no more nodes than a round ago, and in a form that is new */
    SHRUNK      /* fewer nodes than ever */
};

struct progress {
    size_t fewest_nodes;
    size_t nodes;       /* after the last round */
    struct table forms; /* their hashes */
};

#define PROGRESS_INIT                                                                              \
    {                                                                                              \
        .fewest_nodes = SIZE_MAX                                                                   \
    }

/* What the round that has just ended did to the model. */
enum advance progress_judge(struct progress *progress, pare_model *model);
void progress_free(struct progress *progress);

#endif
