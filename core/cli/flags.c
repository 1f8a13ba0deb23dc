#include "cli/flags.h"

#include <stdio.h>

static const struct own_flag {
    pare_flag flag;
    char letter;
} own_flags[] = {
    {{"quiet", .help = "print only warnings and errors", .heading = "Printing"}, 'q'},
    {{"verbose", .help = "print each rewrite"}, 0},
    {{"report", "FILE", .help = "write the summary as JSON"}, 0},
    {{"inspect", .help = "show models side by side, and change nothing"}, 0},
    {{"dump-to-disk", .help = "with --inspect: write the nodes as CSV"}, 0},
    {{"list-passes", .help = "show every pass, with its stage and options"}, 0},
    {{"print-pipeline", .help = "print a pipeline file that runs the same"}, 0},
    {{"help", .help = "show this text"}, 'h'},
    {{"version", .help = "show the version"}, 'v'},
};

enum { OWN_COUNT = sizeof own_flags / sizeof *own_flags };

const pare_flag *flag_at(size_t index)
{
    size_t job_count = 0;
    while (pare_flag_at(job_count))
        job_count++;
    if (index < job_count)
        return pare_flag_at(index);
    return index - job_count < OWN_COUNT ? &own_flags[index - job_count].flag : NULL;
}

static const struct own_flag *find_own(const pare_flag *flag)
{
    for (size_t i = 0; i < OWN_COUNT; i++) {
        if (flag == &own_flags[i].flag)
            return &own_flags[i];
    }
    return NULL;
}

bool flag_is_own(const pare_flag *flag)
{
    return find_own(flag) != NULL;
}

char flag_letter(const pare_flag *flag)
{
    return flag_is_own(flag) ? find_own(flag)->letter : 0;
}

static void print_flag(const pare_flag *flag)
{
    enum { HELP_COLUMN = 32 };
    if (flag->heading)
        printf("\n%s:\n", flag->heading);

    int width = flag_letter(flag) ? printf("  -%c, --%s", flag_letter(flag), flag->name)
                                  : printf("  --%s", flag->name);
    if (flag->value)
        width += printf(" %s%s", flag->value, flag->is_list ? "..." : "");
    if (width >= HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", flag->help);
}

void print_help(void)
{
    puts("Usage: onnxpare MODEL [OUT] [FLAG...]\n"
         "       onnxpare --inspect MODEL...\n"
         "\n"
         "Writes a smaller ONNX model that gives the same results. Without OUT, it only shows\n"
         "what would change. A list (...) is separated by spaces, so it follows the paths.");
    for (size_t i = 0; flag_at(i); i++)
        print_flag(flag_at(i));
    puts("\nExit status: 0 done; 1 bad model, pipeline, plugin or I/O; 2 bad usage;\n"
         "3 the model check failed. See onnxpare(1) for more.");
}
