/* Prints every entry of the operator registry as a line of JSON, when it is loaded.
 *
 * No public call lists the registry, so this plugin reads the core's own structures.
 */
#include "operator/signature.h"

#include <inttypes.h>
#include <stdio.h>

static void print_element(const pare_attribute *attribute, size_t index)
{
    switch (attribute->kind) {
    case PARE_ATTRIBUTE_INT:
    case PARE_ATTRIBUTE_INTS:
        printf("%" PRId64, attribute->ints[index]);
        break;
    case PARE_ATTRIBUTE_FLOAT:
    case PARE_ATTRIBUTE_FLOATS:
        printf("%.9e", attribute->floats[index]);
        break;
    default:
        printf("\"%s\"", attribute->strings[index].bytes);
    }
}

static void print_defaults(const struct list *defaults)
{
    for (size_t i = 0; i < defaults->count; i++) {
        const pare_attribute *attribute = defaults->items[i];
        bool is_list = attribute->kind >= PARE_ATTRIBUTE_FLOATS;
        printf("%s\"%s\": %s", i ? ", " : "", attribute->name, is_list ? "[" : "");
        for (size_t index = 0; index < attribute->count; index++) {
            printf("%s", index ? ", " : "");
            print_element(attribute, index);
        }
        printf("%s", is_list ? "]" : "");
    }
}

static void print_entry(const struct operator_family *family, const pare_operator *entry)
{
    const struct definition *definition = &entry->definition;
    printf("{\"domain\": \"%s\", \"name\": \"%s\", \"first\": %d, \"last\": %d, \"defines\": %d",
           family->domain, family->name, entry->first, entry->last, entry->defines);
    printf(", \"traits\": %u, \"shape_rule\": %d, \"evaluator\": %d, \"random_test\": %d",
           definition->traits, definition->shape_rule != NULL, definition->evaluator != NULL,
           definition->random_test != NULL);
    if (definition->limits_dtypes)
        printf(", \"dtypes\": %" PRIu64, definition->dtypes);

    const struct signature *signature = definition->signature;
    if (signature)
        printf(", \"signature\": [%zu, %zu, %zu, %zu, \"%s\"]", signature->least_inputs,
               signature->most_inputs, signature->least_outputs, signature->most_outputs,
               signature->attributes);

    printf(", \"defaults\": {");
    print_defaults(&entry->defaults);
    printf("}, \"operands\": {");
    for (size_t i = 0; i < entry->operands.count; i++) {
        const struct operand *operand = entry->operands.items[i];
        printf("%s\"%s\": %zu", i ? ", " : "", operand->name, operand->input);
    }
    printf("}}\n");
}

static pare_status init(pare_registry *r)
{
    const struct list *families = &r->catalogue->families;
    for (size_t i = 0; i < families->count; i++) {
        const struct operator_family *family = families->items[i];
        for (size_t index = 0; index < family->entries.count; index++)
            print_entry(family, family->entries.items[index]);
    }
    return PARE_OK;
}

PARE_PLUGIN("dump-registry", "Print the operator registry", init);
