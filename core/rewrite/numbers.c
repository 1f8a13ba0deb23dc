/* What a rewrite must know before it changes how floats are computed. */
#include "rewrite/commit.h"

bool pare_last_bit_matters(pare_match *m, const pare_value *value)
{
    return last_bit_matters(&m->last_bits, value);
}

void update_last_bits(pare_match *m)
{
    struct last_bits *bits = &m->last_bits;
    const struct changes *changes = &m->changes;
    bits->has_seen_change = true;
    for (size_t i = 0; i < changes->drafts.count; i++)
        last_bits_add_node(bits, changes->drafts.items[i]);
    for (size_t i = 0; i < changes->nested_drafts.count; i++)
        last_bits_add_node(bits, changes->nested_drafts.items[i]);
    for (size_t i = 0; i < changes->replaced.count; i++) {
        pare_value *old = changes->replaced.items[i];
        last_bits_replace(bits, old, old->successor);
    }
}

void pare_announce_float_dtype(pare_registry *r, pare_dtype dtype)
{
    r->catalogue->float_dtype = dtype;
}

pare_dtype pare_narrowest_dtype(const pare_match *m, pare_dtype dtype)
{
    pare_dtype announced = m->pass->catalogue->float_dtype;
    bool narrows = dtype == PARE_FLOAT && pare_dtype_is_float(announced) &&
                   pare_dtype_bits(announced) < pare_dtype_bits(dtype);
    return narrows ? announced : dtype;
}
