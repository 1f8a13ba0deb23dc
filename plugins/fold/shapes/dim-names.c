/* Names for the dims that a file declares. */
#include "fold/shapes/dim-names.h"

#include <stdio.h>

/* A longer expression is harder to read than a number. */
enum { TEXT_SIZE = 100 };

struct naming {
    pare_dim name;
    pare_dim dim;
    uint64_t variant;
};

static bool has_name(const void *item, const void *key)
{
    const struct naming *a = item;
    const struct naming *b = key;
    return pare_dim_same(a->name, b->name);
}

static bool has_dim(const void *item, const void *key)
{
    const struct naming *a = item;
    const struct naming *b = key;
    return pare_dim_same(a->dim, b->dim) && a->variant == b->variant;
}

static uint64_t hash_of_dim(const struct naming *naming)
{
    return map_hash_number(pare_dim_hash(naming->dim), naming->variant);
}

/* False when the name already stands for something else. */
static bool claim(struct dim_names *names, const struct naming *wanted)
{
    uint64_t hash = pare_dim_hash(wanted->name);
    const struct naming *owner = map_find(&names->owners, hash, has_name, wanted);
    if (owner)
        return has_dim(owner, wanted);

    struct naming *naming = pare_scratch(names->m, 1, sizeof *naming);
    if (!naming)
        return true;
    *naming = *wanted;
    map_add(names->m, &names->owners, hash, naming);
    if (pare_dim_is_known(naming->dim) &&
        !map_find(&names->aliases, hash_of_dim(naming), has_dim, naming))
        map_add(names->m, &names->aliases, hash_of_dim(naming), naming);
    return true;
}

bool dim_names_reserve(struct dim_names *names, const pare_type *declared,
                       const pare_type *inferred)
{
    bool is_clear = true;
    for (; declared; declared = pare_type_element(declared)) {
        int rank = pare_type_rank(declared);
        for (int i = 0; i < rank; i++) {
            struct naming naming = {.name = pare_type_dims(declared)[i]};
            if (pare_type_rank(inferred) == rank)
                naming.dim = pare_type_dims(inferred)[i];
            if (pare_dim_name(naming.name))
                is_clear &= claim(names, &naming) && pare_dim_is_known(naming.dim);
        }
        inferred = pare_type_element(inferred);
    }
    return is_clear;
}

bool dim_has_text(pare_dim dim)
{
    char text[TEXT_SIZE];
    return pare_dim_name(dim) || pare_dim_format(dim, text, sizeof text);
}

pare_dim dim_names_spell(struct dim_names *names, pare_dim dim, uint64_t variant)
{
    if (!pare_dim_is_known(dim) || pare_dim_is_constant(dim, NULL))
        return dim;

    pare_model *model = pare_match_model(names->m);
    struct naming naming = {.dim = dim, .variant = variant};
    char text[TEXT_SIZE];
    if (pare_dim_name(dim))
        naming.name = dim;
    else if (pare_dim_format(dim, text, sizeof text))
        naming.name = pare_dim_named(model, text);
    bool may_tell = variant == 0 && !names->are_placeholders;
    if (may_tell && pare_dim_is_known(naming.name) && claim(names, &naming))
        return naming.name;

    const struct naming *alias = map_find(&names->aliases, hash_of_dim(&naming), has_dim, &naming);
    if (alias)
        return alias->name;
    do {
        snprintf(text, sizeof text, "%s%zu", names->are_placeholders ? "unk__" : "size_",
                 names->next_number++);
        naming.name = pare_dim_named(model, text);
    } while (!claim(names, &naming));
    return naming.name;
}
