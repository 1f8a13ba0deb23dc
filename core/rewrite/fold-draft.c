/* Constant arithmetic in a replacement, such as a Transpose of the weights. */
#include "operator/signature.h"
#include "rewrite/emit.h"

static bool can_fold(const pare_node *draft)
{
    for (size_t i = 0; i < draft->input_count; i++) {
        const pare_value *input = draft->inputs[i].value;
        if (input && !pare_value_constant(input))
            return false;
    }
    return draft->input_count > 0 && !draft->opcode->function && !*draft->opcode->domain &&
           pare_node_is_random(draft) == PARE_NO && !pare_node_has_trait(draft, PARE_QUANTIZATION);
}

/* The operands may go with the node, so the result may be as large as they are. */
static size_t budget_of(const pare_match *m, const pare_node *draft)
{
    size_t budget = m->pass->max_growth;
    for (size_t i = 0; i < draft->input_count; i++) {
        const pare_tensor *operand = pare_value_constant(draft->inputs[i].value);
        if (operand && __builtin_add_overflow(budget, pare_tensor_bytes(operand), &budget))
            return SIZE_MAX;
    }
    return budget;
}

bool fold_draft(pare_match *m, pare_node *draft, pare_value **results)
{
    if (m->changes.obstacle || !can_fold(draft) || signature_fault(&m->pending, draft))
        return false;
    const pare_tensor **tensors = match_alloc(m, draft->output_count, sizeof(pare_tensor *));
    if (!tensors)
        return false;

    infer_node(m->inferrer, draft);
    m->is_folding = true;
    pare_status status = pare_evaluate(m, draft, budget_of(m, draft), tensors);
    m->is_folding = false;
    if (status != PARE_OK)
        return false;

    for (size_t i = 0; i < draft->output_count; i++)
        results[i] = pare_new_constant(m, tensors[i]);
    list_discard(&m->changes.drafts, draft);
    draft->draft = NULL;
    draft->is_removed = true;
    return true;
}

static bool is_read(const struct changes *changes, const pare_value *constant)
{
    for (size_t i = 0; i < changes->drafts.count; i++) {
        const pare_node *draft = changes->drafts.items[i];
        for (size_t j = 0; j < draft->input_count; j++) {
            if (draft->inputs[j].value == constant)
                return true;
        }
    }
    for (size_t i = 0; i < changes->replaced.count; i++) {
        const pare_value *old = changes->replaced.items[i];
        if (old->successor == constant)
            return true;
    }
    return false;
}

void recount_constants(pare_match *m)
{
    struct changes *changes = &m->changes;
    for (size_t i = 0; i < changes->new_values.count; i++) {
        const pare_value *constant = changes->new_values.items[i];
        if (!is_read(changes, constant))
            changes->added_bytes -= pare_tensor_bytes(constant->initializer);
    }
}
