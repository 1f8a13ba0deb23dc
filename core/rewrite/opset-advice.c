/* The note that says which newer opset would allow more fusions.
 *
 * A rule is held back by the opset when it asks for an operator that only a newer one has, and then
 * rejects.
 */
#include "rewrite/transaction.h"

#include <stdlib.h>
#include <string.h>

struct held_back {
    const struct opcode *opcode; /* in the first opset that has it */
    const pare_node *root;       /* of the last such rewrite */
};

/* Who asks for an older opset than the model came with wants no newer one. */
static bool is_going_down(const pare_match *m)
{
    int limit = pare_opset_limit(m);
    for (size_t i = 0; limit > 0 && i < m->model->opcode_list.count; i++) {
        const struct opcode *opcode = m->model->opcode_list.items[i];
        if (opcode->was_read && !*opcode->domain && opcode->version > limit)
            return true;
    }
    return false;
}

const struct opcode *newer_opcode(pare_match *m, const struct opcode *opcode)
{
    if (!opcode || opcode->definition || *opcode->domain || is_going_down(m))
        return NULL;

    const struct catalogue *catalogue = m->inferrer->opcodes.catalogue;
    int first = catalogue_first_version(catalogue, "", opcode->name);
    if (first <= opcode->version)
        return NULL;

    struct opcode *newer = model_opcode(m->model, "", opcode->name, opcode->overload, first);
    catalogue_resolve(catalogue, m->model, newer);
    return newer && !catalogue_lists_lacked(catalogue, newer) ? newer : NULL;
}

static bool has_older_way(const struct list *list, const struct opcode *opcode,
                          const pare_node *root)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct held_back *held = list->items[i];
        if (held->root == root && held->opcode->version < opcode->version)
            return true;
    }
    return false;
}

void ledger_hold_back(struct ledger *ledger, const struct opcode *opcode, const pare_node *root)
{
    if (has_older_way(&ledger->held_back, opcode, root))
        return;
    for (size_t i = 0; i < ledger->held_back.count; i++) {
        struct held_back *held = ledger->held_back.items[i];
        if (held->opcode == opcode) {
            held->root = root;
            return;
        }
    }
    void *held =
        arena_copy(&ledger->arena, &(struct held_back){opcode, root}, sizeof(struct held_back));
    if (!held || !list_push(&ledger->held_back, &ledger->arena, held))
        model_no_memory(ledger->model);
}

static int by_version(const void *first, const void *second)
{
    const struct opcode *a = (*(struct held_back *const *)first)->opcode;
    const struct opcode *b = (*(struct held_back *const *)second)->opcode;
    return a->version != b->version ? a->version - b->version : strcmp(a->name, b->name);
}

void ledger_advise_opset(struct ledger *ledger)
{
    struct list *list = &ledger->held_back;
    if (list->count == 0)
        return;
    qsort((void *)list->items, list->count, sizeof *list->items, by_version);

    const char *text = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const struct held_back *held = list->items[i];
        if (pare_node_is_removed(held->root))
            continue;

        const char *start = text ? text : "a newer opset would allow more fusions";
        text = arena_printf(&ledger->arena, "%s%s --opset %d for %s", start, text ? "," : ":",
                            held->opcode->version, held->opcode->name);
        if (!text) {
            model_no_memory(ledger->model);
            return;
        }
    }
    ledger_tell(ledger, EVENT_NOTE, NULL, text);
}
