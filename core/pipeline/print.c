/* Writing a pipeline as one file, with its includes, groups and switches resolved. */
#include "pipeline/entries.h"
#include "pipeline/options.h"

#include <stdlib.h>
#include <string.h>

struct printer {
    FILE *stream;
    pare_error **error;
    pare_status status;
};

static void print_heading(struct printer *printer, const char *kind, const char *name)
{
    if (fprintf(printer->stream, "\n[%s.%s]\n", kind, name) < 0)
        printer->status = error_no_memory(printer->error);
}

static void print_key(struct printer *printer, const char *key, const char *value)
{
    char line[MAX_LINE + 1];
    if (!entry_format(line, key, value))
        printer->status =
            error_set(printer->error, "a line of a pipeline file cannot hold %s = %s", key, value);
    else if (fprintf(printer->stream, "%s\n", line) < 0)
        printer->status = error_no_memory(printer->error);
}

static void print_stage(struct printer *printer, const struct stage *stage)
{
    if (stage->passes.count == 0 || stage->cleanup)
        return;
    print_heading(printer, "stage", stage->name);
    print_key(printer, "repeat", stage->repeats ? "yes" : "no");
    for (size_t i = 0; i < stage->passes.count; i++) {
        const pare_pass *pass = stage->passes.items[i];
        if (!pass->is_implied)
            print_key(printer, "pass", pass->name);
    }
}

static void print_option(struct printer *printer, const struct option *option)
{
    if (!option->is_assigned)
        return;
    if (option->settings.count == 0)
        print_key(printer, option->name, "");
    for (size_t i = 0; i < option->settings.count; i++) {
        const struct setting *setting = option->settings.items[i];
        print_key(printer, option->name, setting->text);
    }
}

static void print_pass(struct printer *printer, const pare_pass *pass)
{
    if (!pass->is_enabled || !pass->is_customized)
        return;
    print_heading(printer, "pass", pass->name);
    if (strcmp(pass->name, pass->plugin->name) != 0)
        print_key(printer, "plugin", pass->plugin->name);
    for (size_t i = 0; i < pass->options.all.count; i++)
        print_option(printer, pass->options.all.items[i]);
}

/* It continues the [pipeline] section, with the lowerings that the target is not to enable. */
static void print_target(struct printer *printer, const pare_pipeline *pipeline)
{
    for (size_t i = 0; target_is_set(pipeline) && i < pipeline->passes.count; i++) {
        const pare_pass *pass = pipeline->passes.items[i];
        if (pass->is_declined && !pass->is_enabled && is_lowering_name(pass->name))
            print_key(printer, "disable", pass->name);
    }
    if (pipeline->lacks.count == 0 && !pipeline->is_strict)
        return;

    if (fputs("\n[target]\n", printer->stream) == EOF)
        printer->status = error_no_memory(printer->error);
    for (size_t i = 0; i < pipeline->lacks.count; i++) {
        const struct lack *lack = pipeline->lacks.items[i];
        print_key(printer, "lacks", lack->name);
    }
    if (pipeline->is_strict)
        print_key(printer, "strict", "yes");
}

static void print_pipeline(struct printer *printer, const pare_pipeline *pipeline)
{
    if (fputs("[pipeline]\n", printer->stream) == EOF)
        printer->status = error_no_memory(printer->error);
    for (size_t i = 0; i < pipeline->plugin_folders.count; i++)
        print_key(printer, "plugin-dir", pipeline->plugin_folders.items[i]);
    print_key(printer, "distinct-dims", pipeline->distinct_dims ? "yes" : "no");
    print_target(printer, pipeline);
    for (size_t i = 0; i < pipeline->stages.count; i++)
        print_stage(printer, pipeline->stages.items[i]);
    for (size_t i = 0; i < pipeline->passes.count; i++)
        print_pass(printer, pipeline->passes.items[i]);
}

char *pare_pipeline_text(const pare_pipeline *pipeline, pare_error **error)
{
    char *text = NULL;
    size_t length = 0;
    struct printer printer = {.stream = open_memstream(&text, &length), .error = error};
    if (!printer.stream) {
        error_no_memory(error);
        return NULL;
    }
    print_pipeline(&printer, pipeline);
    if (fclose(printer.stream) != 0 || !text)
        printer.status = error_no_memory(error);
    if (printer.status == PARE_OK)
        return text;
    free(text);
    return NULL;
}
