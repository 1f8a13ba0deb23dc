/* Interned types. */
#include "ir/ir.h"

static bool same_type(const void *item, const void *key)
{
    const pare_type *a = item;
    const pare_type *b = key;
    if (a->kind != b->kind || a->dtype != b->dtype || a->rank != b->rank ||
        a->element != b->element)
        return false;

    for (int i = 0; i < a->rank; i++) {
        if (!dim_identical(a->dims[i], b->dims[i]))
            return false;
    }
    return true;
}

static uint64_t hash_type(const pare_type *type)
{
    uint64_t hash = hash_number(type->kind, type->dtype);
    hash = hash_number(hash, (uint64_t)type->rank + (uintptr_t)type->element);
    for (int i = 0; i < type->rank; i++)
        hash = hash_number(hash, pare_dim_hash(type->dims[i]));
    return hash;
}

const pare_type *type_intern(pare_model *model, const pare_type *type)
{
    static const pare_dim unknown_dims[PARE_MAX_RANK];

    pare_type key = *type;
    bool has_shape = key.kind == PARE_KIND_TENSOR || key.kind == PARE_KIND_SPARSE_TENSOR;
    if (!has_shape || key.rank < 0 || key.rank > PARE_MAX_RANK) {
        key.rank = PARE_UNKNOWN;
        key.dims = NULL;
    } else if (!key.dims) {
        key.dims = unknown_dims;
    }

    uint64_t hash = hash_type(&key);
    pare_type *interned = table_find(&model->types, hash, same_type, &key);
    if (interned)
        return interned;

    if (key.dims)
        key.dims = arena_copy(&model->arena, key.dims, (size_t)key.rank * sizeof *key.dims);
    interned = arena_copy(&model->arena, &key, sizeof key);
    if (model->arena.failed || !table_add(&model->types, hash, interned)) {
        model_no_memory(model);
        return NULL;
    }
    return interned;
}

const pare_type *type_of_tensor(pare_model *model, const pare_tensor *tensor)
{
    if (!tensor)
        return NULL;

    pare_dim dims[PARE_MAX_RANK];
    int rank = pare_tensor_rank(tensor);
    for (int i = 0; i < rank; i++)
        dims[i] = pare_dim_of(pare_tensor_dims(tensor)[i]);
    return pare_tensor_type(model, pare_tensor_dtype(tensor), rank, dims);
}

const pare_type *pare_tensor_type(pare_model *model, pare_dtype dtype, int rank,
                                  const pare_dim *dims)
{
    return type_intern(model, &(pare_type){PARE_KIND_TENSOR, dtype, rank, dims, NULL});
}

const pare_type *pare_sequence_type(pare_model *model, const pare_type *element)
{
    return type_intern(model, &(pare_type){.kind = PARE_KIND_SEQUENCE, .element = element});
}

const pare_type *pare_optional_type(pare_model *model, const pare_type *element)
{
    return type_intern(model, &(pare_type){.kind = PARE_KIND_OPTIONAL, .element = element});
}

const pare_type *pare_map_type(pare_model *model, pare_dtype key, const pare_type *element)
{
    pare_type type = {.kind = PARE_KIND_MAP, .dtype = key, .element = element};
    return type_intern(model, &type);
}

pare_kind pare_type_kind(const pare_type *type)
{
    return type ? type->kind : PARE_KIND_UNKNOWN;
}

pare_dtype pare_type_dtype(const pare_type *type)
{
    return type ? type->dtype : PARE_UNDEFINED;
}

int pare_type_rank(const pare_type *type)
{
    return type ? type->rank : PARE_UNKNOWN;
}

const pare_dim *pare_type_dims(const pare_type *type)
{
    return type ? type->dims : NULL;
}

const pare_type *pare_type_element(const pare_type *type)
{
    return type ? type->element : NULL;
}
