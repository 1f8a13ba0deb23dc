/* Tensors whose data is a run of varints: int32_data, int64_data and uint64_data.
 *
 * Each varint is a unit: one element, or one byte of the types of 2 and 4 bits. A large run stays
 * on disk, with the place of each block of units, so a range can be found again.
 */
#include "io/read.h"
#include "io/wire.h"

#include <string.h>

enum { BLOCK_UNITS = 1024, BLOCK_BYTES = BLOCK_UNITS * MAX_VARINT_BYTES };

struct varints {
    const pare_tensor *tensor;
    const struct payload *payload;
    size_t unit_bits;
    size_t unit_count;
    uint64_t *block_starts; /* and the end of the last */
};

static bool read_payload(const struct payload *payload, uint64_t offset, size_t size, void *out)
{
    if (!payload->bytes)
        return input_read(payload->span.input, payload->span.offset + offset, size, out);
    memcpy(out, payload->bytes + offset, size);
    return true;
}

/* Units of 6 bits are packed from the low bits up, into bytes that start as zeros. */
static void store_unit(char *out, size_t index, size_t bits, uint64_t number)
{
    if (bits % 8 == 0) {
        memcpy(out + index * (bits / 8), &number, bits / 8);
        return;
    }
    for (size_t i = 0; i < bits; i++) {
        size_t place = index * bits + i;
        ((uint8_t *)out)[place / 8] |= (number >> i & 1) << place % 8;
    }
}

static size_t units_in(const struct varints *varints, size_t count)
{
    return varints->unit_bits == 8 ? tensor_size_of(varints->tensor, count) : count;
}

/* Decodes the units of one block that lie in [first, end), to where they belong from `out` on. */
static bool decode_block(const struct varints *varints, size_t block, size_t first, size_t end,
                         char *out)
{
    uint8_t bytes[BLOCK_BYTES];
    size_t size = (size_t)(varints->block_starts[block + 1] - varints->block_starts[block]);
    if (!read_payload(varints->payload, varints->block_starts[block], size, bytes))
        return false;

    size_t used = 0;
    for (size_t unit = block * BLOCK_UNITS; unit < end && used < size; unit++) {
        uint64_t number;
        used += varint_decode(bytes + used, size - used, &number);
        if (varints->tensor->dtype == PARE_BOOL)
            number = number != 0;
        if (unit >= first)
            store_unit(out, unit - first, varints->unit_bits, number);
    }
    return true;
}

static bool fill_decoded(const pare_tensor *const *sources, const void *context, size_t first,
                         size_t count, void *out)
{
    (void)sources;
    const struct varints *varints = context;
    if (varints->unit_bits % 8 != 0)
        memset(out, 0, tensor_size_of(varints->tensor, count));

    size_t first_unit = units_in(varints, first);
    size_t end = first_unit + units_in(varints, count);
    for (size_t block = first_unit / BLOCK_UNITS; block * BLOCK_UNITS < end; block++)
        if (!decode_block(varints, block, first_unit, end, out))
            return false;
    return true;
}

static bool refuse(const struct varints *varints, const char *name, const char *problem)
{
    model_fail(varints->tensor->model, "the data of the tensor \"%s\" is %s", name, problem);
    return false;
}

static bool find_blocks(struct varints *varints, const char *name)
{
    uint64_t total = varints->payload->span.size;
    size_t units = 0;
    size_t unit_size = 0;
    for (uint64_t offset = 0; offset < total; offset += WIRE_WINDOW) {
        uint8_t bytes[WIRE_WINDOW];
        size_t size = total - offset < WIRE_WINDOW ? (size_t)(total - offset) : WIRE_WINDOW;
        if (!read_payload(varints->payload, offset, size, bytes))
            return false;

        for (size_t i = 0; i < size; i++) {
            if (++unit_size > MAX_VARINT_BYTES)
                return refuse(varints, name, "damaged");
            if (bytes[i] >= 0x80)
                continue;
            if (units == varints->unit_count)
                return refuse(varints, name, "too long for its dims");
            varints->block_starts[units++ / BLOCK_UNITS + 1] = offset + i + 1;
            unit_size = 0;
        }
    }
    if (units < varints->unit_count)
        return refuse(varints, name, "too short for its dims");
    return unit_size == 0 || refuse(varints, name, "damaged");
}

bool read_varints(pare_tensor *tensor, const struct payload *payload, const char *name)
{
    bool shares_bytes = 8 % tensor->bits == 0;
    struct varints varints = {tensor, payload, .unit_bits = shares_bytes ? 8 : tensor->bits};
    varints.unit_count = units_in(&varints, tensor->count);
    if (payload->span.size < varints.unit_count)
        return refuse(&varints, name, "too short for its dims");

    size_t block_count = (varints.unit_count + BLOCK_UNITS - 1) / BLOCK_UNITS;
    varints.block_starts = arena_array(&tensor->model->arena, block_count + 1, sizeof(uint64_t));
    if (!varints.block_starts || !find_blocks(&varints, name))
        return false;

    if (payload->bytes) {
        void *data = tensor_allocate(tensor);
        return data && fill_decoded(NULL, &varints, 0, tensor->count, data);
    }
    struct recipe recipe = {
        .fill = fill_decoded, .context = &varints, .context_size = sizeof varints};
    return tensor_set_recipe(tensor, &recipe);
}
