#include "support/sizes/sizes.h"

#include "support/graph/dependence.h"
#include "support/graph/map.h"

/* The values that are filed under one hash. Those who take them check that they fit. */
struct shelf {
    size_t count;
    size_t capacity;
    pare_value **items;
};

struct sizes {
    pare_match *m;
    sizes_visit_fn *visit;
    struct dependence dependence;
    struct map shelves;
};

enum shelf_kind { EQUAL_ELEMENTS, TENSOR_WITH_SIZE, SINGLES };

/* False when the value holds no such list. */
static bool size_list_of(const pare_value *value, struct size_list *list)
{
    list->count = pare_value_constant(value) ? 0 : pare_value_contents(value, list->items);
    bool is_symbolic = false;
    for (int i = 0; i < list->count; i++) {
        if (!pare_dim_is_known(list->items[i]))
            return false;
        is_symbolic |= !pare_dim_is_constant(list->items[i], NULL);
    }
    return is_symbolic;
}

static uint64_t hash_of(enum shelf_kind kind, const pare_dim *items, int count)
{
    uint64_t hash = kind;
    for (int i = 0; i < count; i++)
        hash = map_hash_number(hash, pare_dim_hash(items[i]));
    return hash;
}

static bool any_shelf(const void *item, const void *key)
{
    (void)item;
    (void)key;
    return true;
}

static bool is_visible(const struct sizes *sizes, const pare_value *value)
{
    return pare_value_is_visible(value, pare_root(sizes->m));
}

/* A full shelf loses what is out of scope, or else its middle: the earliest values are the best
 * sources, and the latest are the likeliest to be asked for. */
static void make_room(struct sizes *sizes, struct shelf *shelf)
{
    size_t kept = 0;
    for (size_t i = 0; i < shelf->count; i++) {
        if (is_visible(sizes, shelf->items[i]) && i != MAX_CANDIDATES / 2)
            shelf->items[kept++] = shelf->items[i];
    }
    shelf->count = kept;
}

static bool grow(struct sizes *sizes, struct shelf *shelf)
{
    size_t capacity = shelf->capacity ? 2 * shelf->capacity : 2;
    pare_value **items = pare_scratch(sizes->m, capacity, sizeof(pare_value *));
    if (!items)
        return false;

    for (size_t i = 0; i < shelf->count; i++)
        items[i] = shelf->items[i];
    shelf->items = items;
    shelf->capacity = capacity;
    return true;
}

static void file_value(struct sizes *sizes, uint64_t hash, pare_value *value)
{
    struct shelf *shelf = map_find(&sizes->shelves, hash, any_shelf, NULL);
    if (!shelf) {
        shelf = pare_scratch(sizes->m, 1, sizeof *shelf);
        if (!shelf)
            return;
        map_add(sizes->m, &sizes->shelves, hash, shelf);
    }

    for (size_t i = 0; i < shelf->count; i++) {
        if (shelf->items[i] == value)
            return;
    }
    if (shelf->count == MAX_CANDIDATES)
        make_room(sizes, shelf);
    if (shelf->count < shelf->capacity || grow(sizes, shelf))
        shelf->items[shelf->count++] = value;
}

static void file_tensor(struct sizes *sizes, pare_value *tensor)
{
    for (int axis = 0; axis < pare_value_rank(tensor); axis++) {
        pare_dim size = pare_value_dim(tensor, axis);
        if (!pare_dim_is_constant(size, NULL))
            file_value(sizes, hash_of(TENSOR_WITH_SIZE, &size, 1), tensor);
    }
}

static void file_node(struct sizes *sizes, pare_node *node)
{
    pare_focus(sizes->m, node);
    if (pare_node_is(node, "Shape"))
        file_tensor(sizes, pare_node_input(node, 0));

    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        struct size_list list;
        pare_value *output = pare_node_output(node, i);
        if (!size_list_of(output, &list))
            continue;

        file_value(sizes, hash_of(EQUAL_ELEMENTS, list.items, list.count), output);
        if (list.count == 1)
            file_value(sizes, hash_of(SINGLES, NULL, 0), output);
    }
}

static void walk_graph(struct sizes *sizes, pare_graph *graph);

static void visit_node(struct sizes *sizes, pare_node *node)
{
    for (size_t i = 0; i < pare_node_subgraph_count(node); i++)
        walk_graph(sizes, pare_node_subgraph(node, i));
    dependence_add_node(&sizes->dependence, node);

    struct size_list wanted;
    pare_value *output = pare_node_output(node, 0);
    if (pare_node_output_count(node) == 1 && pare_value_use_count(output) > 0 &&
        size_list_of(output, &wanted)) {
        pare_focus(sizes->m, node);
        sizes->visit(sizes->m, sizes, &wanted);
    }
}

static void walk_graph(struct sizes *sizes, pare_graph *graph)
{
    pare_node *node = pare_first_node(graph);
    dependence_add_inputs(&sizes->dependence, graph);
    for (size_t i = 0; node && i < pare_graph_input_count(graph); i++) {
        pare_focus(sizes->m, node);
        file_tensor(sizes, pare_graph_input(graph, i));
    }

    while (node) {
        const pare_node *previous = pare_previous_node(node);
        pare_node *next = pare_next_node(node);
        visit_node(sizes, node);

        /* What lies between them now is the node, or what has taken its place. */
        node = previous ? pare_next_node(previous) : pare_first_node(graph);
        for (; node && node != next; node = pare_next_node(node)) {
            dependence_add_node(&sizes->dependence, node);
            file_node(sizes, node);
        }
    }
}

static pare_status stop_at_shape(pare_graph *graph, void *data)
{
    (void)data;
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (pare_node_has_trait(node, PARE_READS_SHAPE))
            return PARE_REJECTED;
    }
    return PARE_OK;
}

static void walk_body(struct sizes *sizes, pare_graph *body)
{
    bool reads_sizes = pare_walk_graph(body, stop_at_shape, NULL) != PARE_OK;
    sizes->shelves = (struct map){0};
    if (reads_sizes && !pare_graph_is_sealed(body))
        walk_graph(sizes, body);
}

pare_status sizes_walk(pare_match *m, sizes_visit_fn *visit)
{
    struct sizes sizes = {.m = m, .visit = visit, .dependence = {.m = m}};
    const pare_model *model = pare_match_model(m);
    walk_body(&sizes, pare_model_graph(model));
    for (size_t i = 0; i < pare_model_function_count(model); i++)
        walk_body(&sizes, pare_model_function(model, i));
    return PARE_OK;
}

bool sizes_may_read(const struct sizes *sizes, const pare_value *value)
{
    const pare_value *asking = pare_node_output(pare_root(sizes->m), 0);
    return is_visible(sizes, value) && dependence_is_within(&sizes->dependence, value, asking);
}

static struct candidates readable(const struct sizes *sizes, uint64_t hash)
{
    struct candidates found = {0};
    const struct shelf *shelf = map_find(&sizes->shelves, hash, any_shelf, NULL);
    for (size_t i = 0; shelf && i < shelf->count; i++) {
        if (sizes_may_read(sizes, shelf->items[i]))
            found.items[found.count++] = shelf->items[i];
    }
    return found;
}

static bool holds(const pare_value *value, const pare_dim *items, int count)
{
    pare_dim contents[PARE_MAX_CONTENTS];
    if (pare_value_contents(value, contents) != count)
        return false;

    for (int i = 0; i < count; i++) {
        if (!pare_dim_same(contents[i], items[i]))
            return false;
    }
    return true;
}

struct candidates sizes_equal_to(const struct sizes *sizes, const pare_dim *items, int count)
{
    struct candidates found = readable(sizes, hash_of(EQUAL_ELEMENTS, items, count));
    size_t kept = 0;
    for (size_t i = 0; i < found.count; i++) {
        if (holds(found.items[i], items, count))
            found.items[kept++] = found.items[i];
    }
    found.count = kept;
    return found;
}

struct candidates sizes_tensors_with(const struct sizes *sizes, pare_dim size)
{
    return readable(sizes, hash_of(TENSOR_WITH_SIZE, &size, 1));
}

struct candidates sizes_singles(const struct sizes *sizes)
{
    return readable(sizes, hash_of(SINGLES, NULL, 0));
}
