#include "snapshot.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void check(bool succeeded)
{
    if (succeeded)
        return;
    perror("snapshot");
    abort();
}

static void for_each_file(void (*visit)(const char *name, size_t size, FILE *stream), FILE *stream)
{
    struct dirent **entries;
    int count = scandir(".", &entries, NULL, alphasort);
    check(count >= 0);
    for (int i = 0; i < count; i++) {
        struct stat status;
        check(stat(entries[i]->d_name, &status) == 0);
        if (S_ISREG(status.st_mode))
            visit(entries[i]->d_name, (size_t)status.st_size, stream);
        free(entries[i]);
    }
    free((void *)entries);
}

static void record_file(const char *name, size_t size, FILE *stream)
{
    char *bytes = malloc(size + 1);
    FILE *file = fopen(name, "rb");
    check(bytes && file && fread(bytes, 1, size, file) == size && fclose(file) == 0);
    fwrite(name, 1, strlen(name) + 1, stream);
    fwrite(&size, sizeof size, 1, stream);
    fwrite(bytes, 1, size, stream);
    free(bytes);
}

static void remove_file(const char *name, size_t size, FILE *stream)
{
    (void)size;
    (void)stream;
    check(unlink(name) == 0);
}

struct snapshot snapshot_take(void)
{
    struct snapshot snapshot;
    FILE *stream = open_memstream(&snapshot.bytes, &snapshot.size);
    check(stream);
    for_each_file(record_file, stream);
    check(fclose(stream) == 0);
    return snapshot;
}

bool snapshot_holds(struct snapshot snapshot)
{
    struct snapshot now = snapshot_take();
    bool holds = now.size == snapshot.size && memcmp(now.bytes, snapshot.bytes, now.size) == 0;
    free(now.bytes);
    return holds;
}

void snapshot_restore(struct snapshot snapshot)
{
    for_each_file(remove_file, NULL);
    for (const char *next = snapshot.bytes; next < snapshot.bytes + snapshot.size;) {
        FILE *file = fopen(next, "wb");
        next += strlen(next) + 1;
        size_t size;
        memcpy(&size, next, sizeof size);
        next += sizeof size;
        check(file && fwrite(next, 1, size, file) == size && fclose(file) == 0);
        next += size;
    }
}
