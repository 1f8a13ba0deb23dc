/* The budget for tensors in memory. What passes it goes to the scratch file. */
#include "ir/tensor-store.h"

enum { RESIDENT_BUDGET = 16 << 20 };

struct spilled {
    const pare_tensor *tensor;
    struct scratch_span span;
};

static bool fill_spilled(const pare_tensor *const *sources, const void *context, size_t first,
                         size_t count, void *out)
{
    (void)sources;
    const struct spilled *spilled = context;
    const pare_tensor *tensor = spilled->tensor;
    return scratch_read(tensor->model, spilled->span.offset + tensor_size_of(tensor, first),
                        tensor_size_of(tensor, count), out);
}

static void release_spilled(void *context)
{
    const struct spilled *spilled = context;
    scratch_give_back(spilled->tensor->model, spilled->span);
}

static bool spill_elements(const void *elements, size_t first, size_t count, void *data)
{
    const struct spilled *spilled = data;
    const pare_tensor *tensor = spilled->tensor;
    return scratch_write(tensor->model, spilled->span.offset + tensor_size_of(tensor, first),
                         tensor_size_of(tensor, count), elements);
}

/* Writes the tensor to its span, and has it read from there from now on. */
static bool spill(pare_tensor *tensor, struct spilled *spilled)
{
    if (!tensor_walk(tensor, 0, tensor->count, spill_elements, spilled))
        return false;
    tensor_clear(tensor);
    struct recipe recipe = {.fill = fill_spilled,
                            .context = spilled,
                            .context_size = sizeof *spilled,
                            .release = release_spilled};
    return tensor_set_recipe(tensor, &recipe);
}

void tensor_keep_to_budget(const pare_tensor *tensor)
{
    pare_model *model = tensor->model;
    bool can_spill = tensor->data && tensor->allocation && tensor->dtype != PARE_STRING;
    if (!can_spill || tensor->size <= SMALL_TENSOR_BYTES ||
        model->tensors->resident_bytes <= RESIDENT_BUDGET)
        return;

    struct spilled spilled = {.tensor = tensor};
    if (scratch_reserve(model, tensor->size, &spilled.span))
        spill((pare_tensor *)tensor, &spilled);
}

const pare_tensor *tensor_compute(pare_tensor *lazy)
{
    pare_model *model = lazy->model;
    struct spilled spilled = {.tensor = lazy};
    if (model->tensors->resident_bytes + lazy->size > RESIDENT_BUDGET &&
        scratch_reserve(model, lazy->size, &spilled.span))
        return spill(lazy, &spilled) ? lazy : NULL;

    const pare_tensor *computed = tensor_in_memory(lazy);
    tensor_release(lazy);
    return computed;
}
