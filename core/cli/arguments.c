#include "cli/arguments.h"

#include "cli/terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && !isdigit((unsigned char)word[1]);
}

static void refuse_flag(const char *word, size_t length)
{
    char *typed = text_format("%.*s", (int)length, word);
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; flag_at(i); i++) {
        const pare_flag *flag = flag_at(i);
        size_t distance = pare_name_distance(typed + strspn(typed, "-"), flag->name);
        if (distance < least) {
            least = distance;
            nearest = flag->name;
        }
    }
    if (nearest)
        print_error(EXIT_USAGE, "no flag %s; did you mean --%s?", typed, nearest);
    else
        print_error(EXIT_USAGE, "no flag %s; --help shows them all", typed);
    free(typed);
}

static bool is_start_of(const pare_flag *flag, const char *word, size_t length)
{
    return length > 2 && word[1] == '-' && strncmp(flag->name, word + 2, length - 2) == 0;
}

static void refuse_shared_start(const char *word, size_t length)
{
    char *choices = NULL;
    for (size_t i = 0; flag_at(i); i++) {
        const pare_flag *flag = flag_at(i);
        if (!is_start_of(flag, word, length))
            continue;
        char *more = choices ? text_format("%s or --%s", choices, flag->name)
                             : text_format("--%s", flag->name);
        free(choices);
        choices = more;
    }
    print_error(EXIT_USAGE, "%.*s could be %s", (int)length, word, choices);
    free(choices);
}

/* Takes "-q", "--quiet" or any start of that which no other flag shares. */
static const pare_flag *find_flag(const char *word)
{
    size_t length = strcspn(word, "=");
    const pare_flag *found = NULL;
    size_t count = 0;
    for (size_t i = 0; flag_at(i); i++) {
        const pare_flag *flag = flag_at(i);
        if (length == 2 && word[1] == flag_letter(flag))
            return flag;
        if (!is_start_of(flag, word, length))
            continue;
        if (flag->name[length - 2] == '\0')
            return flag;
        found = flag;
        count++;
    }
    if (count == 0)
        refuse_flag(word, length);
    if (count > 1)
        refuse_shared_start(word, length);
    return count == 1 ? found : NULL;
}

static bool add_value(struct arguments *arguments, const pare_flag *flag, const char *value)
{
    if (value && value[0] == '\0') {
        print_error(EXIT_USAGE, "--%s takes %s, not \"%s\"", flag->name, flag->value, value);
        return false;
    }
    arguments->all[arguments->count++] = (struct argument){flag, value};
    return true;
}

/* Reads the flag that starts `words`. Returns how many words it took; 0 after an error. */
static size_t read_flag(struct arguments *arguments, char *const *words)
{
    const pare_flag *flag = find_flag(words[0]);
    if (!flag)
        return 0;
    const char *equals = strchr(words[0], '=');
    if (!flag->value && equals) {
        print_error(EXIT_USAGE, "--%s takes no value", flag->name);
        return 0;
    }
    if (!flag->value || equals)
        return add_value(arguments, flag, equals ? equals + 1 : NULL) ? 1 : 0;

    size_t taken = 1;
    while (words[taken] && !is_flag(words[taken]) && (flag->is_list || taken == 1)) {
        if (!add_value(arguments, flag, words[taken++]))
            return 0;
    }
    if (taken > 1)
        return taken;
    print_error(EXIT_USAGE, "--%s needs a value: %s", flag->name, flag->value);
    return 0;
}

static const struct argument *find_last(const struct arguments *arguments, const char *name)
{
    for (size_t i = arguments->count; i-- > 0;) {
        if (strcmp(arguments->all[i].flag->name, name) == 0)
            return &arguments->all[i];
    }
    return NULL;
}

bool has_flag(const struct arguments *arguments, const char *name)
{
    return find_last(arguments, name) != NULL;
}

const char *flag_value(const struct arguments *arguments, const char *name)
{
    return has_flag(arguments, name) ? find_last(arguments, name)->value : NULL;
}

static enum exit_status refuse_missing_model(const struct arguments *arguments)
{
    for (size_t i = arguments->count; i > 0; i--) {
        const pare_flag *flag = arguments->all[i - 1].flag;
        if (flag->is_list)
            return print_error(EXIT_USAGE,
                               "no model is named; --%s takes every word after it, so put the "
                               "paths first",
                               flag->name);
    }
    return print_error(EXIT_USAGE, "no model is named; usage: onnxpare MODEL OUT, or see --help");
}

/* A tensor may have such a name too, so this is only for a run that names no output. */
static enum exit_status refuse_swallowed_path(const struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++) {
        struct argument argument = arguments->all[i];
        const char *suffix = argument.flag->is_list ? strrchr(argument.value, '.') : NULL;
        if (suffix && strcmp(suffix, ".onnx") == 0)
            return print_error(EXIT_USAGE,
                               "--%s took \"%s\" as an item of its list; put both paths first, as "
                               "in onnxpare MODEL OUT",
                               argument.flag->name, argument.value);
    }
    return EXIT_DONE;
}

static enum exit_status check_usage(const struct arguments *arguments)
{
    if (has_flag(arguments, "help") || has_flag(arguments, "version") ||
        has_flag(arguments, "list-passes") || has_flag(arguments, "print-pipeline"))
        return EXIT_DONE;
    if (has_flag(arguments, "dump-to-disk") && !has_flag(arguments, "inspect"))
        return print_error(EXIT_USAGE, "--dump-to-disk needs --inspect");
    if (has_flag(arguments, "report") && has_flag(arguments, "inspect"))
        return print_error(EXIT_USAGE, "--report describes a run, and --inspect makes none");
    if (arguments->path_count == 0)
        return refuse_missing_model(arguments);
    if (arguments->path_count > 2 && !has_flag(arguments, "inspect"))
        return print_error(EXIT_USAGE, "\"%s\" is a third path; there is one model and one output",
                           arguments->paths[2]);
    return arguments->path_count == 1 ? refuse_swallowed_path(arguments) : EXIT_DONE;
}

enum exit_status arguments_parse(struct arguments *arguments, int argc, char **argv)
{
    *arguments = (struct arguments){0};
    arguments->all = allocated(calloc((size_t)argc + 1, sizeof *arguments->all));
    arguments->paths = (const char **)allocated(calloc((size_t)argc + 2, sizeof(char *)));

    bool takes_flags = true;
    for (size_t index = 1, taken = 1; index < (size_t)argc; index += taken) {
        taken = 1;
        if (!takes_flags || !is_flag(argv[index]))
            arguments->paths[arguments->path_count++] = argv[index];
        else if (strcmp(argv[index], "--") == 0)
            takes_flags = false;
        else
            taken = read_flag(arguments, argv + index);
        if (taken == 0)
            return EXIT_USAGE;
    }
    return check_usage(arguments);
}

void arguments_free(struct arguments *arguments)
{
    free(arguments->all);
    free((void *)arguments->paths);
}
