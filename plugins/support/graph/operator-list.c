#include "support/graph/operator-list.h"

#include <string.h>

bool node_is_listed(const pare_node *node, const char *domain, const char *operators)
{
    if (!node || pare_node_function(node) || strcmp(pare_node_domain(node), domain) != 0)
        return false;

    const char *op = pare_node_op(node);
    for (const char *name = operators;; name++) {
        size_t length = strcspn(name, "|");
        if (strncmp(name, op, length) == 0 && op[length] == '\0')
            return true;
        name += length;
        if (*name == '\0')
            return false;
    }
}
