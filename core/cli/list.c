/* --list-passes. A pass starts its line, and all else is indented. */
#include "cli/commands.h"
#include "cli/terminal.h"

#include <string.h>

static const char *const kind_names[] = {
    [PARE_OPTION_TEXT] = "TEXT", [PARE_OPTION_FLAG] = "yes|no",   [PARE_OPTION_INT] = "N",
    [PARE_OPTION_SIZE] = "SIZE", [PARE_OPTION_NUMBER] = "NUMBER", [PARE_OPTION_LIST] = "ITEM..."};

/* Every pass has these, so they are only worth a line where they have another value. */
static bool is_usual(const char *name, const char *value)
{
    return value && ((strcmp(name, "max-growth") == 0 && strcmp(value, "1MiB") == 0) ||
                     (strcmp(name, "as-function") == 0 && strcmp(value, "no") == 0));
}

static void print_options(const pare_pass *pass)
{
    const pare_options *options = pare_pass_options(pass);
    for (size_t i = 0; i < pare_pass_option_count(pass); i++) {
        const char *name = pare_pass_option_name(pass, i);
        const char *help = pare_pass_option_help(pass, i);
        const char *kind = kind_names[pare_pass_option_kind(pass, i)];
        const char *value = pare_option_text(options, name);
        if (is_usual(name, value))
            continue;
        if (value && pare_pass_option_kind(pass, i) != PARE_OPTION_LIST)
            print_line("    %s = %s: %s (now %s)", name, kind, help, value);
        else
            print_line("    %s = %s: %s", name, kind, help);
    }
}

static void describe(pare_pipeline *pipeline, const pare_pass *pass)
{
    pare_error *error = NULL;
    if (pare_pipeline_load_pass(pipeline, pare_pass_name(pass), &error) != PARE_OK) {
        print_warning(pare_error_message(error));
        pare_error_free(error);
        return;
    }
    print_line("%-30s %-3s %-8s %s", pare_pass_name(pass),
               pare_pass_is_enabled(pass) ? "on" : "off", pare_pass_stage(pass),
               pare_pass_summary(pass));
    print_options(pass);
}

enum exit_status list_passes(pare_pipeline *pipeline, const struct arguments *arguments)
{
    bool names_only = has_flag(arguments, "quiet");
    for (size_t i = 0; i < pare_pipeline_pass_count(pipeline); i++) {
        const pare_pass *pass = pare_pipeline_pass(pipeline, i);
        if (names_only)
            print_line("%s", pare_pass_name(pass));
        else
            describe(pipeline, pass);
    }
    if (!names_only)
        puts("\n    Every pass also has max-growth = SIZE (1MiB) and as-function = yes|no (no).");
    return EXIT_DONE;
}
