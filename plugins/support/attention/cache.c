#include "support/attention/cache.h"

#include "support/attention/repeat.h"
#include "support/axes/segment.h"

enum { LENGTH_AXIS = 2, MAX_STEPS = 8 };

pare_node *cache_concat_of(const pare_value *value)
{
    pare_node *node = pare_value_producer(value);
    bool is_cache = pare_node_is(node, "Concat") && pare_node_input_count(node) == 2 &&
                    pare_value_rank(pare_node_input(node, 0)) == 4 &&
                    pare_value_rank(pare_node_input(node, 1)) == 4 &&
                    works_on_axis(node, LENGTH_AXIS);
    return is_cache ? node : NULL;
}

bool grows_a_cache(const pare_value *keys)
{
    struct repeat repeat;
    int last = pare_value_rank(keys) - 1;
    pare_dim length = repeat_of(keys, &repeat) ? repeat.dims[last] : pare_value_dim(keys, last);
    const pare_value *value = keys;
    for (int i = 0; i < MAX_STEPS && value; i++) {
        if (cache_concat_of(value) && pare_dim_same(pare_value_dim(value, LENGTH_AXIS), length))
            return true;
        value = pare_node_input(pare_value_producer(value), 0);
    }
    return false;
}
