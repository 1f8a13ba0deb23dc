/* Reading flags, integers, sizes and numbers from text. */
#include "pipeline/options.h"

#include "base/system.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct word {
    const char *text;
    size_t value;
};

static const struct word flags[] = {{"yes", 1},   {"true", 1}, {"on", 1}, {"1", 1}, {"no", 0},
                                    {"false", 0}, {"off", 0},  {"0", 0},  {NULL, 0}};
static const struct word units[] = {{"", 1},          {"B", 1},           {"KiB", 1 << 10},
                                    {"MiB", 1 << 20}, {"GiB", 1 << 30},   {"kB", 1000},
                                    {"MB", 1000000},  {"GB", 1000000000}, {NULL, 0}};

static const struct word *find_word(const struct word *words, const char *text)
{
    for (; words->text; words++) {
        if (strcasecmp(words->text, text) == 0)
            return words;
    }
    return NULL;
}

static bool parse_flag(struct setting *setting)
{
    const struct word *word = find_word(flags, setting->text);
    setting->flag = word && word->value;
    return word != NULL;
}

static bool parse_integer(struct setting *setting)
{
    char *end = NULL;
    errno = 0;
    setting->integer = strtoll(setting->text, &end, 10);
    return errno == 0 && end != setting->text && *end == '\0';
}

static bool parse_size(struct setting *setting)
{
    if (!isdigit((unsigned char)setting->text[0]))
        return false;
    char *end = NULL;
    errno = 0;
    unsigned long long count = strtoull(setting->text, &end, 10);
    const struct word *unit = find_word(units, end + strspn(end, " "));
    return errno == 0 && unit && !__builtin_mul_overflow(count, unit->value, &setting->size);
}

static bool parse_number(struct setting *setting)
{
    char *end = NULL;
    setting->number = plain_strtod(setting->text, &end);
    return end && end != setting->text && *end == '\0' && isfinite(setting->number);
}

static const struct {
    bool (*parse)(struct setting *setting);
    const char *expectation;
} kinds[PARE_OPTION_LIST + 1] = {
    [PARE_OPTION_FLAG] = {parse_flag, "yes or no"},
    [PARE_OPTION_INT] = {parse_integer, "a whole number"},
    [PARE_OPTION_SIZE] = {parse_size, "a size such as 4096, 64KiB or 1MiB"},
    [PARE_OPTION_NUMBER] = {parse_number, "a number such as 0.5 or 1e-3"},
};

pare_status setting_parse(struct setting *setting, pare_option_kind kind, const char *name,
                          pare_error **error)
{
    if (!kinds[kind].parse || kinds[kind].parse(setting))
        return PARE_OK;
    return place_error(setting->place, error, "%s must be %s, not \"%s\"", name,
                       kinds[kind].expectation, setting->text);
}
