/* Which version of an operator a new node gets. */
#include "operator/catalogue.h"

#include <stdlib.h>
#include <string.h>

int future_opset(const struct opcode_finder *finder, const pare_graph *graph, const char *domain)
{
    const struct opset *changed = opset_find(finder->new_opsets, domain);
    return changed ? changed->version : pare_graph_opset(graph, domain);
}

struct opcode *opcode_find_like(const struct opcode_finder *finder, const pare_graph *graph,
                                const struct opcode *opcode)
{
    int version = future_opset(finder, graph, opcode->domain);
    struct opcode *found = model_opcode(finder->model, opcode->domain, opcode->name,
                                        opcode->overload, version > 0 ? version : opcode->version);
    catalogue_resolve(finder->catalogue, finder->model, found);
    return found;
}

/* A domain that is new here gets the model's version, or the first that has the operator. */
static int version_to_import(const struct opcode_finder *finder, const struct opcode *key)
{
    int version = future_opset(finder, finder->model->graph, key->domain);
    if (version > 0 || !*key->domain)
        return version;

    version = catalogue_first_version(finder->catalogue, key->domain, key->name);
    return version > 0 ? version : 1;
}

struct opcode *opcode_find(const struct opcode_finder *finder, const pare_graph *graph,
                           const char *op)
{
    const char *separator = strstr(op, "::");
    char *domain = separator ? strndup(op, (size_t)(separator - op)) : NULL;
    if (separator && !domain) {
        model_no_memory(finder->model);
        return NULL;
    }

    struct opcode key = {.domain = canonical_domain(domain),
                         .name = separator ? separator + strlen("::") : op};
    key.version = version_to_import(finder, &key);
    struct opcode *found = opcode_find_like(finder, graph, &key);
    free(domain);
    return found;
}
