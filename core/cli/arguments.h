/* The command line, in the syntax of Python's argparse, as onnxslim's users know it. */
#ifndef CORE_CLI_ARGUMENTS_H
#define CORE_CLI_ARGUMENTS_H

#include "cli/flags.h"
#include "cli/text.h"

/* A flag with one value; a list gives one of these for each item, and a switch has NULL. */
struct argument {
    const pare_flag *flag;
    const char *value;
};

/* The texts are those of argv. */
struct arguments {
    struct argument *all; /* in the order typed */
    size_t count;
    const char **paths; /* ending in NULL */
    size_t path_count;
};

/* Prints what is wrong with the usage. Free the arguments either way. */
enum exit_status arguments_parse(struct arguments *arguments, int argc, char **argv);
bool has_flag(const struct arguments *arguments, const char *name);
/* The flag's last value, or NULL. */
const char *flag_value(const struct arguments *arguments, const char *name);
void arguments_free(struct arguments *arguments);

#endif
