/* Runs a target on the files that are named, where there is no libFuzzer. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static void replay(const char *path)
{
    printf("%s\n", path);
    fflush(stdout);

    struct stat status = {0};
    FILE *file = fopen(path, "rb");
    require(file && fstat(fileno(file), &status) == 0, "the input opens", NULL);
    size_t size = (size_t)status.st_size;
    uint8_t *bytes = malloc(size);
    require(bytes && fread(bytes, 1, size, file) == size, "the input can be read", NULL);
    fclose(file);

    LLVMFuzzerTestOneInput(bytes, size);
    free(bytes);
}

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++)
        replay(arguments[i]);
    return 0;
}
