/* Reading a tensor: checking its data against its dims, and leaving what is large on disk. */
#include "io/read.h"

#include <inttypes.h>

struct stored {
    struct span span;
    size_t bits;
};

static bool fill_stored(const pare_tensor *const *sources, const void *context, size_t first,
                        size_t count, void *out)
{
    (void)sources;
    const struct stored *stored = context;
    uint64_t offset = stored->span.offset + first * stored->bits / 8;
    return input_read(stored->span.input, offset, (count * stored->bits + 7) / 8, out);
}

/* The field that holds a type's numbers when `raw_data` does not. */
static enum payload_field typed_field(pare_dtype dtype)
{
    switch (dtype) {
    case PARE_FLOAT:
    case PARE_COMPLEX64:
        return FLOAT_DATA;
    case PARE_DOUBLE:
    case PARE_COMPLEX128:
        return DOUBLE_DATA;
    case PARE_INT64:
        return INT64_DATA;
    case PARE_UINT32:
    case PARE_UINT64:
        return UINT64_DATA;
    default:
        return INT32_DATA;
    }
}

static bool refuse(pare_model *model, const char *name, const char *problem)
{
    model_fail(model, "the tensor \"%s\" %s", name, problem);
    return false;
}

static bool read_strings(pare_tensor *tensor, const Onnx__TensorProto *proto, const char *name)
{
    if (payload_of(proto)->span.size > 0 || proto->data_location == DATA_LOCATION_EXTERNAL)
        return refuse(tensor->model, name, "holds strings, which must be in string_data");
    if (proto->n_string_data != tensor->count) {
        model_fail(tensor->model, "the tensor \"%s\" has %zu strings, but its dims need %zu", name,
                   proto->n_string_data, tensor->count);
        return false;
    }

    struct byte_string *strings = tensor_allocate(tensor);
    for (size_t i = 0; strings && i < tensor->count; i++) {
        ProtobufCBinaryData string = proto->string_data[i];
        strings[i] = (struct byte_string){text_or_empty((const char *)string.data), string.len};
    }
    return strings != NULL;
}

static bool attach_external(pare_tensor *tensor, const Onnx__TensorProto *proto, const char *name)
{
    struct payload *payload = payload_of(proto);
    if (payload->span.size > 0)
        return refuse(tensor->model, name, "has data both in the model and outside it");

    *payload = (struct payload){.field = RAW_DATA, .is_external = true};
    uint64_t size = tensor->bits > 0 ? tensor->size : ANY_SIZE;
    if (!find_external_data(tensor->model, proto, name, size, &payload->span))
        return false;
    if (payload->span.size >= LARGE_PAYLOAD)
        return true;

    struct span span = payload->span;
    uint8_t *bytes = arena_alloc(&tensor->model->arena, (size_t)span.size);
    payload->bytes = bytes;
    return bytes && input_read(span.input, span.offset, (size_t)span.size, bytes);
}

/* For the fields whose bytes are the elements themselves. */
static bool read_plain(pare_tensor *tensor, const struct payload *payload, const char *name)
{
    if (payload->span.size != tensor->size) {
        model_fail(tensor->model,
                   "the data of the tensor \"%s\" is too %s: it has %" PRIu64
                   " bytes, but its dims need %zu",
                   name, payload->span.size < tensor->size ? "short" : "long", payload->span.size,
                   tensor->size);
        return false;
    }
    if (payload->bytes) {
        tensor->data = payload->bytes;
        return true;
    }
    struct stored stored = {payload->span, tensor->bits};
    struct recipe recipe = {.fill = fill_stored, .context = &stored, .context_size = sizeof stored};
    return tensor_set_recipe(tensor, &recipe);
}

static bool read_numbers(pare_tensor *tensor, const Onnx__TensorProto *proto, const char *name)
{
    if (proto->data_location == DATA_LOCATION_EXTERNAL && !attach_external(tensor, proto, name))
        return false;

    /* A type from a newer release has no width to check by. It is only written out again. */
    const struct payload *payload = payload_of(proto);
    if (tensor->bits == 0) {
        tensor->size = (size_t)payload->span.size;
        return true;
    }

    bool is_typed = payload->field != RAW_DATA && payload->span.size > 0;
    if (proto->n_string_data > 0 || (is_typed && payload->field != typed_field(tensor->dtype)))
        return refuse(tensor->model, name, "has its data in the field of another element type");
    if (is_typed && holds_varints(payload->field))
        return read_varints(tensor, payload, name);
    return read_plain(tensor, payload, name);
}

static bool check_header(pare_model *model, const Onnx__TensorProto *proto, const char *name)
{
    if (proto->data_type <= PARE_UNDEFINED)
        return refuse(model, name, "has no element type");
    if (proto->n_dims > PARE_MAX_RANK) {
        model_fail(model, "the tensor \"%s\" has %zu axes; the limit is %d", name, proto->n_dims,
                   PARE_MAX_RANK);
        return false;
    }
    for (size_t i = 0; i < proto->n_dims; i++)
        if (proto->dims[i] < 0)
            return refuse(model, name, "has a negative dim");

    size_t count;
    return count_elements((int)proto->n_dims, proto->dims, &count) ||
           refuse(model, name, "has dims whose product overflows");
}

const pare_tensor *read_tensor(pare_model *model, Onnx__TensorProto *proto, const char *label)
{
    const char *name = proto->name && *proto->name ? proto->name : label;
    if (!check_header(model, proto, name))
        return NULL;
    pare_tensor *tensor = tensor_new(model, proto->data_type, (int)proto->n_dims, proto->dims);
    if (!tensor)
        return NULL;

    bool is_read = tensor->dtype == PARE_STRING ? read_strings(tensor, proto, name)
                                                : read_numbers(tensor, proto, name);
    tensor->origin = proto;
    payload_of(proto)->tensor = tensor;
    return is_read ? tensor : NULL;
}

struct carried {
    pare_model *model;
    const char *label;
};

static Onnx__TensorProto *read_in_place(Onnx__TensorProto *proto, void *data)
{
    const struct carried *carried = data;
    return read_tensor(carried->model, proto, carried->label) ? proto : NULL;
}

bool read_carried(pare_model *model, const void *message, const char *label)
{
    struct carried carried = {model, label};
    return message_map_tensors(&model->arena, message, read_in_place, &carried) != NULL;
}
