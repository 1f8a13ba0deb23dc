/* One row of a table may hold for several operators. */
#include "ops/table/table.h"

#include <string.h>

bool take_name(const char **names, char name[NAME_SIZE])
{
    const char *start = *names + strspn(*names, " ");
    size_t length = strcspn(start, " ");
    if (length == 0 || length >= NAME_SIZE)
        return false;

    memcpy(name, start, length);
    name[length] = '\0';
    *names = start + length;
    return true;
}
