/* Rotations: values in which each pair (a, b) has become (a * cos - b * sin, b * cos + a * sin). */
#ifndef PLUGINS_FUSE_ROTARY_ROTATION_H
#define PLUGINS_FUSE_ROTARY_ROTATION_H

#include "fuse/rotary/pairs.h"

struct rotation {
    struct pairs pairs;
    bool is_interleaved;
    pare_value *cosines;
    pare_value *sines;
    bool are_doubled; /* the tables have an entry for each element; that of the second counts */
};

/* Reads either of the usual spellings. Returns why the value is neither; or NULL. */
const char *rotation_of(const pare_value *value, struct rotation *rotation);

#endif
