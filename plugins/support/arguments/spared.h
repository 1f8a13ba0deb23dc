/* The option `spare`: operators that a pass leaves alone, because some runtime needs them so. */
#ifndef PLUGINS_SUPPORT_ARGUMENTS_SPARED_H
#define PLUGINS_SUPPORT_ARGUMENTS_SPARED_H

#include <onnxpare/plugin.h>

static inline pare_status add_spare_option(pare_registry *r)
{
    return pare_add_option(r, "spare", PARE_OPTION_LIST, NULL, "An operator to leave as it is");
}

static inline bool is_spared(const pare_match *m, const pare_node *node)
{
    const pare_options *options = pare_match_options(m);
    for (size_t i = 0; i < pare_option_count(options, "spare"); i++) {
        if (pare_node_is(node, pare_option_item(options, "spare", i)))
            return true;
    }
    return false;
}

#endif
