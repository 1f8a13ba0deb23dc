/* Operands that are an attribute in one opset and an input in the next. */
#include "ir/ir.h"

#include <limits.h>
#include <string.h>

const struct operand *node_find_operand(const pare_node *node, const char *name)
{
    for (size_t i = 0; node && i < node->opcode->operands.count; i++) {
        const struct operand *operand = node->opcode->operands.items[i];
        if (strcmp(operand->name, name) == 0)
            return operand;
    }
    return NULL;
}

pare_value *pare_operand_value(const pare_node *node, const char *name)
{
    const struct operand *operand = node_find_operand(node, name);
    return operand ? pare_node_input(node, operand->input) : NULL;
}

static bool is_absent(const pare_node *node, const char *name)
{
    const struct operand *operand = node_find_operand(node, name);
    return operand ? !pare_node_input(node, operand->input) : !node_find_attribute(node, name);
}

static const pare_tensor *operand_tensor(const pare_node *node, const char *name, size_t capacity)
{
    const pare_value *value = pare_operand_value(node, name);
    const pare_tensor *tensor = value ? pare_value_constant(value) : pare_node_tensor(node, name);
    if (!tensor || pare_tensor_count(tensor) > capacity || pare_tensor_count(tensor) > INT_MAX)
        return NULL;
    return tensor;
}

static bool holds_integers(const pare_tensor *tensor)
{
    pare_dtype dtype = pare_tensor_dtype(tensor);
    return dtype == PARE_BOOL || (pare_dtype_is_integer(dtype) && dtype != PARE_UINT64);
}

static int read_tensor(const pare_tensor *tensor, pare_dtype dtype, void *out)
{
    size_t count = pare_tensor_count(tensor);
    return pare_tensor_read_as(tensor, 0, count, dtype, out) ? (int)count : PARE_UNKNOWN;
}

/* The contents of a computed value, when inference has proved them all constant. */
static int proved_ints(const pare_value *value, int64_t *out, size_t capacity)
{
    pare_dim contents[PARE_MAX_CONTENTS];
    int count = pare_value_contents(value, contents);
    if (count < 0 || (size_t)count > capacity)
        return PARE_UNKNOWN;

    for (int i = 0; i < count; i++) {
        if (!pare_dim_is_constant(contents[i], &out[i]))
            return PARE_UNKNOWN;
    }
    return count;
}

int pare_operand_ints(const pare_node *node, const char *name, int64_t *out, size_t capacity)
{
    if (is_absent(node, name))
        return PARE_ABSENT;

    const pare_tensor *tensor = operand_tensor(node, name, capacity);
    if (tensor && holds_integers(tensor))
        return read_tensor(tensor, PARE_INT64, out);
    return proved_ints(pare_operand_value(node, name), out, capacity);
}

int pare_operand_numbers(const pare_node *node, const char *name, double *out, size_t capacity)
{
    if (is_absent(node, name))
        return PARE_ABSENT;

    const pare_tensor *tensor = operand_tensor(node, name, capacity);
    return tensor ? read_tensor(tensor, PARE_DOUBLE, out) : PARE_UNKNOWN;
}

int pare_operand_dims(const pare_node *node, const char *name, pare_dim *out, size_t capacity)
{
    const pare_value *value = pare_operand_value(node, name);
    pare_dim contents[PARE_MAX_CONTENTS];
    int count;
    if (value) {
        count = pare_value_contents(value, contents);
    } else {
        int64_t numbers[PARE_MAX_CONTENTS];
        count = pare_operand_ints(node, name, numbers, PARE_MAX_CONTENTS);
        for (int i = 0; i < count; i++)
            contents[i] = pare_dim_of(numbers[i]);
    }

    if (count <= 0)
        return count;
    if ((size_t)count > capacity)
        return PARE_UNKNOWN;
    memcpy(out, contents, (size_t)count * sizeof *out);
    return count;
}
