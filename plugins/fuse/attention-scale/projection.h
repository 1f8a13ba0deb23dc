/* Projections: the channels of a layer that a later value is proportional to. */
#ifndef PLUGINS_FUSE_ATTENTION_SCALE_PROJECTION_H
#define PLUGINS_FUSE_ATTENTION_SCALE_PROJECTION_H

#include "support/layers/layer.h"

/* The channels c with start <= c % period < end. */
struct projection {
    struct layer layer;
    size_t period;
    size_t start;
    size_t end;
};

/* Finds channels whose scaling scales `value`, and changes nothing but through `value`. */
bool projection_find(pare_value *value, struct projection *projection);
/* Drafts the layer with those channels scaled, or rejects. */
pare_status projection_scale(pare_match *m, struct projection *projection, double factor);

#endif
