/* Parts of an axis that has a fixed size: cuts, and single places that a Gather picks. */
#ifndef PLUGINS_SUPPORT_PART_H
#define PLUGINS_SUPPORT_PART_H

#include <onnxpare/plugin.h>

struct part {
    pare_value *source;
    int64_t axis; /* not negative */
    int64_t size; /* of the whole axis */
    int64_t start;
    int64_t end;
};

/* False when the value is not provably such a part, or is an empty one. */
bool part_of(const pare_value *value, struct part *part);

#endif
