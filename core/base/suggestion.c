/* "Did you mean", and the edit distance behind it. */
#include "base/suggestion.h"

#include <onnxpare/base.h>

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 255, MOST_SLIPS = 8 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* A slip is a letter that is missing, extra, wrong, or swapped with its neighbour. */
static size_t count_slips(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_NAME + 1];
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;

    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t changed = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);
            row[j] = smaller(changed, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

size_t pare_name_distance(const char *typed, const char *known)
{
    size_t typed_length = strlen(typed);
    size_t known_length = strlen(known);
    size_t allowed = smaller(1 + typed_length / 3, MOST_SLIPS);
    if (typed_length > LONGEST_NAME || known_length > LONGEST_NAME)
        return SIZE_MAX;
    if (typed_length > known_length + allowed || known_length > typed_length + allowed)
        return SIZE_MAX;

    size_t slips = count_slips(typed, typed_length, known, known_length);
    return slips <= allowed ? slips : SIZE_MAX;
}

void suggestion_consider(struct suggestion *suggestion, const char *name)
{
    size_t distance = pare_name_distance(suggestion->typed, name);
    if (distance == SIZE_MAX || (suggestion->nearest && distance >= suggestion->distance))
        return;
    suggestion->nearest = name;
    suggestion->distance = distance;
}
