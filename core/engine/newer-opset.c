/* Warning of a model that is newer than the plugins, on which a run would silently do little. */
#include "engine/rule.h"

#include <string.h>

/* The last opset in which a plugin defines some operator of the domain; 0 when there is none. */
static int last_opset(const struct catalogue *catalogue, const char *domain)
{
    int last = 0;
    for (size_t i = 0; i < catalogue->families.count; i++) {
        const struct operator_family *family = catalogue->families.items[i];
        if (strcmp(family->domain, domain) != 0)
            continue;
        for (size_t j = 0; j < family->entries.count; j++) {
            const pare_operator *entry = family->entries.items[j];
            if (entry->defines && entry->last > last)
                last = entry->last;
        }
    }
    return last;
}

void check_opsets(pare_match *m)
{
    const struct list *opcodes = &m->model->opcode_list;
    for (size_t i = 0; i < opcodes->count; i++) {
        const struct opcode *opcode = opcodes->items[i];
        if (!opcode->was_read || opcode->definition || opcode->function)
            continue;
        int last = last_opset(m->inferrer->opcodes.catalogue, opcode->domain);
        if (last == 0 || opcode->version <= last)
            continue;
        ledger_tell(m->ledger, EVENT_WARNING, NULL,
                    arena_printf(&m->ledger->arena,
                                 "opset %d of %s is newer than %d, the last that is supported, so "
                                 "its nodes are not inferred, folded or rewritten; a newer release "
                                 "may support it",
                                 opcode->version, *opcode->domain ? opcode->domain : "ONNX", last));
    }
}
