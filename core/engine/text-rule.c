/* A rule that is all text. It has no callback to look at types, so that is done for it here. */
#include "engine/rule.h"
#include "operator/signature.h"
#include "rewrite/commit.h"
#include "rewrite/emit.h"

static uint64_t dtypes_of(const struct list *terms)
{
    uint64_t dtypes = 0;
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *term = terms->items[i];
        dtypes |= term->dtypes;
    }
    return dtypes;
}

/* Whether the pattern asks for this element type, or has matched this operator. */
static bool is_vouched_for(const pare_match *m, const pare_node *draft, pare_dtype dtype)
{
    for (size_t i = 0; i < m->pattern->statements.count; i++) {
        const struct statement *statement = m->pattern->statements.items[i];
        uint64_t asked = dtypes_of(&statement->inputs) | dtypes_of(&statement->outputs);
        if ((asked & PARE_DTYPE_BIT(dtype)) || m->matched[i]->opcode == draft->opcode)
            return true;
    }
    return false;
}

static void check_dtype(pare_match *m, const pare_node *draft)
{
    const struct definition *definition = draft->opcode->definition;
    pare_dtype dtype = PARE_UNDEFINED;
    for (size_t i = 0; i < draft->input_count && !is_number_dtype(dtype); i++)
        dtype = pare_value_dtype(draft->inputs[i].value);
    if (!definition || !definition->limits_dtypes || !is_number_dtype(dtype))
        return;

    if (!(definition->dtypes & PARE_DTYPE_BIT(dtype)) && !is_vouched_for(m, draft, dtype))
        match_obstruct(m, "runtimes may lack %s for %s; if yours has it, put :%s in the pattern",
                       draft->opcode->name, pare_dtype_name(dtype), pare_dtype_name(dtype));
}

static bool dtypes_differ(const pare_value *a, const pare_value *b)
{
    return pare_value_dtype(a) != PARE_UNDEFINED && pare_value_dtype(b) != PARE_UNDEFINED &&
           pare_value_dtype(a) != pare_value_dtype(b);
}

static bool shapes_differ(const pare_value *a, const pare_value *b)
{
    int rank = pare_value_rank(a);
    if (rank < 0 || pare_value_rank(b) < 0)
        return false;

    bool differ = rank != pare_value_rank(b);
    for (int axis = 0; axis < rank && !differ; axis++)
        differ = pare_dim_equal(pare_value_dim(a, axis), pare_value_dim(b, axis)) == PARE_NO;
    return differ;
}

static void check_result(pare_match *m, const pare_value *old)
{
    if (!old || !old->successor)
        return;

    if (dtypes_differ(old, old->successor))
        match_obstruct(m, "the replacement of \"%s\" has another element type", old->name);
    if (shapes_differ(old, old->successor))
        match_obstruct(m, "the replacement of \"%s\" has another shape", old->name);
}

/* Where the computed constants would pass max-growth, the arithmetic stays in the model. */
static void draft_replacement(pare_match *m, const struct pattern *text)
{
    emit_statements(&(struct emission){.m = m, .mode = EMIT_FOLDED}, text);
    recount_constants(m);
    size_t limit = m->pass->max_growth;
    if (m->changes.added_bytes <= limit || growth_of_changes(m) <= limit)
        return;

    pare_note(m,
              "max-growth kept the replacement's constants from being computed; "
              "--set %s.max-growth=0 lifts the limit",
              m->pass->name);
    match_clear_changes(m);
    emit_statements(&(struct emission){.m = m, .mode = EMIT_AS_WRITTEN}, text);
}

/* With as-function, only the commit settles which function the draft calls. */
static void infer_by_definition(pare_match *m, pare_node *draft)
{
    struct opcode *opcode = draft->opcode;
    struct opcode without_function = *opcode;
    without_function.function = NULL;
    draft->opcode = &without_function;
    infer_node(m->inferrer, draft);
    draft->opcode = opcode;
}

pare_status emit_replacement(pare_match *m, void *text)
{
    draft_replacement(m, text);

    const struct list *drafts = &m->changes.drafts;
    for (size_t i = 0; i < drafts->count && !m->changes.obstacle; i++) {
        pare_node *draft = drafts->items[i];
        if (signature_fault(&m->pending, draft))
            continue;
        infer_by_definition(m, draft);
        check_dtype(m, draft);
        if (draft->contradiction)
            match_obstruct(m, "the new %s cannot run: %s", draft->opcode->name,
                           draft->contradiction);
    }
    for (size_t i = 0; i < m->root->output_count; i++)
        check_result(m, m->root->outputs[i]);
    return pare_commit(m);
}
