/* Reading a declared type. */
#include "io/read.h"

#include <string.h>

static pare_dim read_dim(pare_model *model, const Onnx__TensorShapeProto__Dimension *proto)
{
    if (proto->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE)
        return proto->dim_value >= 0 ? pare_dim_of(proto->dim_value) : pare_dim_unknown();
    if (proto->value_case != ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM)
        return pare_dim_unknown();

    /* Some exporters write a negative size as text. */
    const char *name = proto->dim_param;
    bool is_negative = name[0] == '-' && name[1 + strspn(name + 1, "0123456789")] == '\0';
    if (!*name || strcmp(name, "?") == 0 || is_negative)
        return pare_dim_unknown();
    return pare_dim_named(model, name);
}

static pare_dtype read_dtype(int32_t number)
{
    return number > 0 ? (pare_dtype)number : PARE_UNDEFINED;
}

static const pare_type *read_shaped(pare_model *model, pare_kind kind, int32_t dtype,
                                    const Onnx__TensorShapeProto *shape)
{
    pare_dim dims[PARE_MAX_RANK];
    pare_type type = {.kind = kind, .dtype = read_dtype(dtype), .rank = PARE_UNKNOWN};
    if (shape && shape->n_dim <= PARE_MAX_RANK) {
        for (size_t i = 0; i < shape->n_dim; i++)
            dims[i] = read_dim(model, shape->dim[i]);
        type.rank = (int)shape->n_dim;
        type.dims = dims;
    }
    return type_intern(model, &type);
}

const pare_type *read_type(pare_model *model, const Onnx__TypeProto *proto)
{
    switch (proto ? proto->value_case : ONNX__TYPE_PROTO__VALUE__NOT_SET) {
    case ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE:
        return read_shaped(model, PARE_KIND_TENSOR, proto->tensor_type->elem_type,
                           proto->tensor_type->shape);
    case ONNX__TYPE_PROTO__VALUE_SPARSE_TENSOR_TYPE:
        return read_shaped(model, PARE_KIND_SPARSE_TENSOR, proto->sparse_tensor_type->elem_type,
                           proto->sparse_tensor_type->shape);
    case ONNX__TYPE_PROTO__VALUE_SEQUENCE_TYPE:
        return pare_sequence_type(model, read_type(model, proto->sequence_type->elem_type));
    case ONNX__TYPE_PROTO__VALUE_OPTIONAL_TYPE:
        return pare_optional_type(model, read_type(model, proto->optional_type->elem_type));
    case ONNX__TYPE_PROTO__VALUE_MAP_TYPE:
        return pare_map_type(model, read_dtype(proto->map_type->key_type),
                             read_type(model, proto->map_type->value_type));
    default:
        return NULL;
    }
}
