#include "onnxruntime/check/exchange.h"

#include <string.h>

bool succeeded(const struct api *api, OrtStatus *status, struct problem *problem)
{
    if (!status)
        return true;
    const char *message = api->GetErrorMessage(status);
    problem_set(problem, "%.*s", (int)strcspn(message, "\n"), message);
    api->ReleaseStatus(status);
    return false;
}

static bool ok(const struct exchange *exchange, OrtStatus *status)
{
    return succeeded(exchange->api, status, exchange->problem);
}

/* The runtime numbers the element types as ONNX does up to here. Past it, one number means
 * different types in different calls, and so different sizes. */
static bool can_exchange(const struct exchange *exchange, pare_dtype dtype)
{
    return dtype <= PARE_FLOAT4E2M1 ||
           problem_set(exchange->problem, "the check cannot pass 2-bit or float8e8m0 tensors");
}

static bool send_array(const struct exchange *exchange, const struct array *array, pare_dtype dtype,
                       OrtValue **value)
{
    const struct api *api = exchange->api;
    if (pare_dtype_is_float(array->dtype) && pare_dtype_is_float(dtype))
        array = array_as(exchange->pool, array, dtype);
    if (!array || !can_exchange(exchange, array->dtype) ||
        !ok(exchange,
            api->CreateTensorAsOrtValue(exchange->allocator, array->dims, (size_t)array->rank,
                                        (unsigned)array->dtype, value)))
        return false;
    if (array->count == 0)
        return true;
    if (array->dtype == PARE_STRING)
        return ok(exchange, api->FillStringTensor(*value, array->data, array->count));

    void *data;
    if (!ok(exchange, api->GetTensorMutableData(*value, &data)))
        return false;
    memcpy(data, array->data, array_bytes(array));
    return true;
}

bool exchange_send(const struct exchange *exchange, const struct datum *datum, pare_dtype dtype,
                   OrtValue **value)
{
    if (datum->kind != PARE_KIND_SEQUENCE && datum->kind != PARE_KIND_MAP)
        return send_array(exchange, datum->arrays, dtype, value);

    size_t count = 0;
    for (const struct array *array = datum->arrays; array; array = array->next)
        count++;
    OrtValue **parts = pool_alloc(exchange->pool, count, sizeof *parts);
    if (!parts)
        return false;

    bool is_sent = true;
    const struct array *array = datum->arrays;
    for (size_t i = 0; is_sent && i < count; i++, array = array->next)
        is_sent = send_array(exchange, array, dtype, &parts[i]);
    unsigned kind = datum->kind == PARE_KIND_MAP ? VALUE_MAP : VALUE_SEQUENCE;
    is_sent = is_sent && ok(exchange, exchange->api->CreateValue((const OrtValue *const *)parts,
                                                                 count, kind, value));
    for (size_t i = 0; i < count; i++)
        exchange->api->ReleaseValue(parts[i]);
    return is_sent;
}

static struct array *new_array_like(const struct exchange *exchange, const OrtValue *value)
{
    const struct api *api = exchange->api;
    OrtTensorTypeAndShapeInfo *info;
    if (!ok(exchange, api->GetTensorTypeAndShape(value, &info)))
        return NULL;

    unsigned dtype;
    size_t rank;
    int64_t dims[PARE_MAX_RANK];
    bool is_read =
        ok(exchange, api->GetTensorElementType(info, &dtype)) &&
        can_exchange(exchange, (pare_dtype)dtype) &&
        ok(exchange, api->GetDimensionsCount(info, &rank)) &&
        (rank <= PARE_MAX_RANK || problem_set(exchange->problem, "an output has too many axes")) &&
        ok(exchange, api->GetDimensions(info, dims, rank));
    api->ReleaseTensorTypeAndShapeInfo(info);
    return is_read ? array_new(exchange->pool, (pare_dtype)dtype, (int)rank, dims) : NULL;
}

static bool receive_strings(const struct exchange *exchange, const OrtValue *value,
                            struct array *array)
{
    for (size_t i = 0; i < array->count; i++) {
        size_t length;
        if (!ok(exchange, exchange->api->GetStringTensorElementLength(value, i, &length)))
            return false;
        char *text = pool_alloc(exchange->pool, length + 1, 1);
        if (!text || !ok(exchange, exchange->api->GetStringTensorElement(value, length, i, text)))
            return false;
        ((char **)array->data)[i] = text;
    }
    return true;
}

/* Each of these puts its arrays before `*list`. */

static bool receive_tensor(const struct exchange *exchange, OrtValue *value, struct array **list)
{
    struct array *array = new_array_like(exchange, value);
    if (!array)
        return false;
    array->next = *list;
    *list = array;
    if (array->count == 0)
        return true;
    if (array->dtype == PARE_STRING)
        return receive_strings(exchange, value, array);

    void *data;
    if (!ok(exchange, exchange->api->GetTensorMutableData(value, &data)))
        return false;
    memcpy(array->data, data, array_bytes(array));
    return true;
}

static bool receive_value(const struct exchange *exchange, OrtValue *value, pare_kind *kind,
                          struct array **list)
{
    const struct api *api = exchange->api;
    unsigned type;
    if (!ok(exchange, api->GetValueType(value, &type)))
        return false;
    if (type == VALUE_TENSOR) {
        *kind = PARE_KIND_TENSOR;
        return receive_tensor(exchange, value, list);
    }

    size_t count;
    *kind = type == VALUE_MAP ? PARE_KIND_MAP : PARE_KIND_SEQUENCE;
    bool is_received = ok(exchange, api->GetValueCount(value, &count));
    while (is_received && count > 0) {
        OrtValue *part = NULL;
        pare_kind part_kind;
        is_received =
            ok(exchange, api->GetValue(value, (int)--count, exchange->allocator, &part)) &&
            receive_value(exchange, part, &part_kind, list);
        api->ReleaseValue(part);
    }
    return is_received;
}

bool exchange_receive(const struct exchange *exchange, OrtValue *value, struct datum *datum)
{
    int has_value = 0;
    if (value && !ok(exchange, exchange->api->HasValue(value, &has_value)))
        return false;
    datum->kind = PARE_KIND_OPTIONAL;
    return !has_value || receive_value(exchange, value, &datum->kind, &datum->arrays);
}
