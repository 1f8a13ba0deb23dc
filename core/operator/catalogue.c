/* The operator definitions of a pipeline: adding entries, and merging them for an opcode. */
#include "operator/catalogue.h"

#include "base/error.h"
#include "pattern/pattern.h"

#include <string.h>

static uint64_t hash_family(const struct operator_family *family)
{
    return hash_text(hash_text(0, family->domain), family->name);
}

static bool same_family(const void *item, const void *key)
{
    const struct operator_family *a = item;
    const struct operator_family *b = key;
    return strcmp(a->name, b->name) == 0 && strcmp(a->domain, b->domain) == 0;
}

struct operator_family *catalogue_family(const struct catalogue *catalogue, const char *domain,
                                         const char *name)
{
    struct operator_family key = {.domain = canonical_domain(domain), .name = name};
    return table_find(&catalogue->by_name, hash_family(&key), same_family, &key);
}

static struct operator_family *add_family(pare_registry *r, const char *domain, const char *name)
{
    struct operator_family *family = arena_alloc(r->arena, sizeof *family);
    if (!family)
        return NULL;

    family->domain = arena_text(r->arena, canonical_domain(domain));
    family->name = arena_text(r->arena, name);
    bool is_added = family->domain && family->name &&
                    list_push(&r->catalogue->families, r->arena, family) &&
                    table_add(&r->catalogue->by_name, hash_family(family), family);
    return is_added ? family : NULL;
}

void catalogue_free(struct catalogue *catalogue)
{
    table_free(&catalogue->by_name);
}

pare_operator *pare_extend_operator(pare_registry *r, const char *domain, const char *name,
                                    int first, int last)
{
    if (first < 1 || last < first) {
        error_set(&r->error, "the operator %s has no opsets from %d to %d", name, first, last);
        return NULL;
    }

    struct operator_family *family = catalogue_family(r->catalogue, domain, name);
    if (!family)
        family = add_family(r, domain, name);

    pare_operator entry = {.registry = r, .first = first, .last = last};
    pare_operator *op = arena_copy(r->arena, &entry, sizeof entry);
    if (!family || !list_push(&family->entries, r->arena, op)) {
        error_no_memory(&r->error);
        return NULL;
    }
    return op;
}

pare_operator *pare_add_operator(pare_registry *r, const char *domain, const char *name, int first,
                                 int last)
{
    pare_operator *op = pare_extend_operator(r, domain, name, first, last);
    if (op)
        op->defines = true;
    return op;
}

void pare_operator_add_traits(pare_operator *op, unsigned traits)
{
    if (traits & PARE_QUANTIZED_KERNEL)
        traits |= PARE_QUANTIZATION;
    if (traits & PARE_RESHAPES)
        traits |= PARE_MOVES_ELEMENTS;
    if (op)
        op->definition.traits |= traits;
}

void pare_operator_add_defaults(pare_operator *op, const char *text)
{
    struct text_error error = {0};
    if (!op || !text || !*text ||
        parse_attributes(op->registry->arena, text, &op->defaults, &error))
        return;

    if (!error.cause)
        error_no_memory(&op->registry->error);
    else
        error_set(&op->registry->error, "column %zu of the defaults `%s`: %s",
                  error.position.column, text, error.cause);
}

void pare_operator_add_operand(pare_operator *op, const char *name, size_t input)
{
    if (!op)
        return;

    struct arena *arena = op->registry->arena;
    struct operand operand = {arena_text(arena, name), input};
    if (!operand.name ||
        !list_push(&op->operands, arena, arena_copy(arena, &operand, sizeof operand)))
        error_no_memory(&op->registry->error);
}

void pare_operator_set_dtypes(pare_operator *op, uint64_t dtypes)
{
    if (op) {
        op->definition.dtypes = dtypes;
        op->definition.limits_dtypes = true;
    }
}

void pare_operator_set_random_test(pare_operator *op, pare_random_fn *test, void *data)
{
    if (op) {
        op->definition.random_test = test;
        op->definition.random_data = data;
    }
}

void pare_operator_set_new_form_test(pare_operator *op, pare_form_fn *test, void *data)
{
    if (op) {
        op->definition.form_test = test;
        op->definition.form_data = data;
    }
}

void pare_operator_set_input_traits(pare_operator *op, pare_input_traits_fn *test, void *data)
{
    if (op) {
        op->definition.input_test = test;
        op->definition.input_data = data;
    }
}

void pare_operator_set_shape_rule(pare_operator *op, pare_shape_fn *rule, void *data)
{
    if (op) {
        op->definition.shape_rule = rule;
        op->definition.shape_data = data;
    }
}

void pare_operator_set_evaluator(pare_operator *op, pare_evaluate_fn *evaluate, void *data)
{
    if (op) {
        op->definition.evaluator = evaluate;
        op->definition.evaluator_data = data;
    }
}

/* Entries are merged from the last to the first, so each only fills what is still unset. */
static void fill_definition(struct definition *merged, const struct definition *entry)
{
    merged->traits |= entry->traits;
    if (!merged->limits_dtypes) {
        merged->limits_dtypes = entry->limits_dtypes;
        merged->dtypes = entry->dtypes;
    }
    if (!merged->shape_rule) {
        merged->shape_rule = entry->shape_rule;
        merged->shape_data = entry->shape_data;
    }
    if (!merged->evaluator) {
        merged->evaluator = entry->evaluator;
        merged->evaluator_data = entry->evaluator_data;
    }
    if (!merged->attribute_rule) {
        merged->attribute_rule = entry->attribute_rule;
        merged->attribute_data = entry->attribute_data;
    }
    if (!merged->signature)
        merged->signature = entry->signature;
    if (!merged->body)
        merged->body = entry->body;
    if (!merged->random_test) {
        merged->random_test = entry->random_test;
        merged->random_data = entry->random_data;
    }
    if (!merged->input_test) {
        merged->input_test = entry->input_test;
        merged->input_data = entry->input_data;
    }
    if (!merged->form_test) {
        merged->form_test = entry->form_test;
        merged->form_data = entry->form_data;
    }
}

static void append_entry(pare_model *model, struct opcode *opcode, const pare_operator *entry)
{
    /* A default keeps a tensor for its model, so each model has a copy. */
    for (size_t i = 0; i < entry->defaults.count; i++) {
        void *copy = arena_copy(&model->arena, entry->defaults.items[i], sizeof(pare_attribute));
        list_push(&opcode->defaults, &model->arena, copy);
    }
    for (size_t i = 0; i < entry->operands.count; i++)
        list_push(&opcode->operands, &model->arena, entry->operands.items[i]);
}

static bool covers(const pare_operator *entry, int version)
{
    return entry->first <= version && version <= entry->last;
}

bool catalogue_lists_lacked(const struct catalogue *catalogue, const struct opcode *opcode)
{
    for (size_t i = 0; i < catalogue->lacked.count; i++) {
        if (opcode_is(opcode, catalogue->lacked.items[i]))
            return true;
    }
    return false;
}

static bool is_lacked(const struct catalogue *catalogue, const struct opcode *opcode)
{
    if (catalogue_lists_lacked(catalogue, opcode))
        return true;
    int limit = catalogue->opset_limit;
    return limit > 0 && !*opcode->domain && opcode->version > limit &&
           catalogue_first_version(catalogue, "", opcode->name) > limit;
}

/* The traits of a standard operator in any of its opsets. */
static unsigned traits_of_family(const struct operator_family *family)
{
    unsigned traits = 0;
    for (size_t i = 0; family && i < family->entries.count; i++) {
        const pare_operator *entry = family->entries.items[i];
        traits |= entry->definition.traits | (entry->definition.random_test ? PARE_RANDOM : 0);
    }
    return traits;
}

/* A body that draws numbers or has a step does so whether or not the vendor declares it. */
static unsigned traits_of_body(const struct catalogue *catalogue, const struct body *body)
{
    unsigned traits = 0;
    for (size_t i = 0; body && i < body->text->statements.count; i++) {
        const struct statement *statement = body->text->statements.items[i];
        if (statement->operators)
            traits |= traits_of_family(catalogue_family(catalogue, "", statement->operators));
    }
    return traits & (PARE_RANDOM | PARE_STEP);
}

void catalogue_resolve(const struct catalogue *catalogue, pare_model *model, struct opcode *opcode)
{
    if (!opcode || opcode->is_resolved)
        return;

    opcode->is_resolved = true;
    opcode->is_lacked = is_lacked(catalogue, opcode);
    const struct operator_family *family =
        catalogue_family(catalogue, opcode->domain, opcode->name);
    bool is_defined = false;
    for (size_t i = 0; family && i < family->entries.count; i++) {
        const pare_operator *entry = family->entries.items[i];
        is_defined |= entry->defines && covers(entry, opcode->version);
    }
    if (!is_defined) {
        opcode->is_uncovered = catalogue_first_version(catalogue, opcode->domain, opcode->name) > 0;
        return;
    }

    struct definition merged = {0};
    for (size_t i = family->entries.count; i-- > 0;) {
        const pare_operator *entry = family->entries.items[i];
        if (covers(entry, opcode->version)) {
            fill_definition(&merged, &entry->definition);
            append_entry(model, opcode, entry);
        }
    }
    merged.traits |= traits_of_body(catalogue, merged.body);
    opcode->definition = arena_copy(&model->arena, &merged, sizeof merged);
}

int catalogue_first_version(const struct catalogue *catalogue, const char *domain, const char *name)
{
    const struct operator_family *family = catalogue_family(catalogue, domain, name);
    int first = 0;
    for (size_t i = 0; family && i < family->entries.count; i++) {
        const pare_operator *entry = family->entries.items[i];
        if (entry->defines && (first == 0 || entry->first < first))
            first = entry->first;
    }
    return first;
}

static const char *operand_at(const struct list *operands, size_t input)
{
    for (size_t i = 0; i < operands->count; i++) {
        const struct operand *operand = operands->items[i];
        if (operand->input == input)
            return operand->name;
    }
    return NULL;
}

const char *catalogue_later_operand(const struct catalogue *catalogue, const struct opcode *opcode,
                                    size_t input)
{
    if (operand_at(&opcode->operands, input))
        return NULL;

    const struct operator_family *family =
        catalogue_family(catalogue, opcode->domain, opcode->name);
    const char *name = NULL;
    for (size_t i = 0; family && !name && i < family->entries.count; i++) {
        const pare_operator *entry = family->entries.items[i];
        if (entry->first > opcode->version)
            name = operand_at(&entry->operands, input);
    }
    return name;
}
