/* The option keep-fp32: operators and nodes that the user wants to stay. */
#include "edit/dtype/conversion.h"

#include <string.h>

struct search {
    struct conversion *c;
    const char *name;
    bool is_found;
};

/* An operator is named as "Gelu" or as "com.microsoft::Gelu". */
static bool has_name(const pare_node *node, const char *name)
{
    const char *domain = pare_node_domain(node);
    size_t length = strlen(domain);
    bool has_domain = strncmp(name, domain, length) == 0 && strncmp(name + length, "::", 2) == 0;
    return strcmp(pare_node_label(node), name) == 0 ||
           strcmp(pare_node_op(node), has_domain ? name + length + 2 : name) == 0;
}

static void keep_node(struct conversion *c, const pare_node *node);

static void keep_graph(struct conversion *c, const pare_graph *graph)
{
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node))
        keep_node(c, node);
}

/* A node stays with all that it holds or calls. */
static void keep_node(struct conversion *c, const pare_node *node)
{
    if (node_fact(c, node))
        node_fact(c, node)->producer_stays = true;
    for (size_t i = 0; i < pare_node_subgraph_count(node); i++)
        keep_graph(c, pare_node_subgraph(node, i));

    const pare_graph *body = pare_node_function(node);
    if (body && !function_fact_of(c, body)->is_kept) {
        function_fact_of(c, body)->is_kept = true;
        function_fact_of(c, body)->is_fixed = true;
        keep_graph(c, body);
    }
}

static pare_status keep_named(pare_graph *graph, void *data)
{
    struct search *search = data;
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (has_name(node, search->name)) {
            search->is_found = true;
            keep_node(search->c, node);
        }
    }
    return PARE_OK;
}

void keep_listed_nodes(struct conversion *c)
{
    const pare_options *options = pare_match_options(c->m);
    size_t count = pare_option_count(options, "keep-fp32");
    if (count > 0 && c->to != PARE_FLOAT16) {
        pare_warn(c->m, "keep-fp32 does nothing in a conversion to fp32");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        struct search search = {.c = c, .name = pare_option_item(options, "keep-fp32", i)};
        pare_walk_model(pare_match_model(c->m), keep_named, &search);
        if (!search.is_found)
            pare_warn(
                c->m,
                "keep-fp32: the optimized model has no operator or node \"%s\"; a rewrite may "
                "have fused it, so take the names from a run without --dtype",
                search.name);
    }
}
