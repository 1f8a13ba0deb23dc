/* A file is a magic string, a version, the length of the header, the header and the elements.
 * The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
 */
#include "support/arguments/npy.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char bad_header[] = "its header is damaged";
static const char too_short[] = "it is cut short";

static const struct {
    const char *code;
    pare_dtype dtype;
    size_t size;
} element_types[] = {
    {"b1", PARE_BOOL, 1},   {"i1", PARE_INT8, 1},    {"i2", PARE_INT16, 2},  {"i4", PARE_INT32, 4},
    {"i8", PARE_INT64, 8},  {"u1", PARE_UINT8, 1},   {"u2", PARE_UINT16, 2}, {"u4", PARE_UINT32, 4},
    {"u8", PARE_UINT64, 8}, {"f2", PARE_FLOAT16, 2}, {"f4", PARE_FLOAT, 4},  {"f8", PARE_DOUBLE, 8},
};

struct cursor {
    const unsigned char *at;
    const unsigned char *end;
};

/* Skips spaces, and then `word` if it comes next. */
static bool accept(struct cursor *cursor, const char *word)
{
    while (cursor->at < cursor->end && *cursor->at == ' ')
        cursor->at++;
    size_t length = strlen(word);
    if ((size_t)(cursor->end - cursor->at) < length || memcmp(cursor->at, word, length) != 0)
        return false;
    cursor->at += length;
    return true;
}

static const char *read_element_type(struct cursor *cursor, struct npy *npy)
{
    npy->is_big_endian = accept(cursor, "'>");
    if (npy->is_big_endian || accept(cursor, "'<") || accept(cursor, "'|")) {
        for (size_t i = 0; i < sizeof element_types / sizeof *element_types; i++) {
            if (!accept(cursor, element_types[i].code))
                continue;
            npy->dtype = element_types[i].dtype;
            npy->element_size = element_types[i].size;
            if (accept(cursor, "'"))
                return NULL;
        }
    }
    return "its elements are not booleans, integers or floats of up to 64 bits";
}

static const char *read_order(struct cursor *cursor, struct npy *npy)
{
    npy->is_column_major = accept(cursor, "True");
    return npy->is_column_major || accept(cursor, "False") ? NULL : bad_header;
}

static bool read_size(struct cursor *cursor, int64_t *size)
{
    const unsigned char *start = cursor->at;
    for (*size = 0; cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9';) {
        if (*size > (INT64_MAX - 9) / 10)
            return false;
        *size = *size * 10 + (*cursor->at++ - '0');
    }
    return cursor->at > start;
}

static const char *read_shape(struct cursor *cursor, struct npy *npy)
{
    if (!accept(cursor, "("))
        return bad_header;
    for (npy->rank = 0; !accept(cursor, ")"); npy->rank++) {
        if (npy->rank == PARE_MAX_RANK)
            return "it has too many axes";
        if (!read_size(cursor, &npy->dims[npy->rank]))
            return bad_header;
        accept(cursor, ",");
    }
    return NULL;
}

static const char *read_entry(struct cursor *cursor, struct npy *npy)
{
    if (accept(cursor, "'descr':"))
        return read_element_type(cursor, npy);
    if (accept(cursor, "'fortran_order':"))
        return read_order(cursor, npy);
    return accept(cursor, "'shape':") ? read_shape(cursor, npy) : bad_header;
}

static const char *read_header(struct cursor *cursor, struct npy *npy)
{
    if (!accept(cursor, "{"))
        return bad_header;
    while (!accept(cursor, "}")) {
        const char *problem = read_entry(cursor, npy);
        if (problem)
            return problem;
        accept(cursor, ",");
    }
    return npy->element_size == 0 || npy->rank == PARE_UNKNOWN ? bad_header : NULL;
}

static const char *count_elements(struct npy *npy, size_t bytes)
{
    npy->count = 1;
    for (int axis = 0; axis < npy->rank; axis++) {
        if (__builtin_mul_overflow(npy->count, npy->dims[axis], &npy->count))
            return too_short;
    }
    return npy->count > bytes / npy->element_size ? too_short : NULL;
}

const char *npy_parse(const void *bytes, size_t size, struct npy *npy)
{
    const unsigned char *file = bytes;
    *npy = (struct npy){.rank = PARE_UNKNOWN};
    if (size < 12 || memcmp(file, "\x93NUMPY", 6) != 0)
        return "it is not a .npy file; write one with numpy.save";
    if (file[6] < 1 || file[6] > 3)
        return "its version of the .npy format is not known";

    size_t start = file[6] == 1 ? 10 : 12;
    size_t length = 0;
    for (size_t i = start; i > 8; i--)
        length = length << 8 | file[i - 1];
    if (length > size - start)
        return too_short;

    npy->data = file + start + length;
    const char *problem = read_header(&(struct cursor){file + start, npy->data}, npy);
    return problem ? problem : count_elements(npy, size - start - length);
}

static size_t column_major_place(const struct npy *npy, size_t index)
{
    size_t place = 0;
    for (int axis = npy->rank - 1; axis >= 0; axis--) {
        size_t size = (size_t)npy->dims[axis];
        place = place * size + index % size;
        index /= size;
    }
    return place;
}

void npy_copy(const struct npy *npy, void *out)
{
    unsigned char *target = out;
    size_t size = npy->element_size;
    for (size_t i = 0; i < npy->count; i++) {
        size_t place = npy->is_column_major ? column_major_place(npy, i) : i;
        for (size_t byte = 0; byte < size; byte++)
            *target++ = npy->data[place * size + (npy->is_big_endian ? size - 1 - byte : byte)];
    }
}

/* The caller frees the bytes. NULL leaves the cause in errno. */
static void *read_file(const char *path, size_t *size)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    void *bytes = NULL;
    if (file && fstat(fileno(file), &status) == 0)
        bytes = malloc((size_t)status.st_size + 1);
    *size = bytes ? fread(bytes, 1, (size_t)status.st_size, file) : 0;
    int cause = errno;
    if (bytes && ferror(file)) {
        free(bytes);
        bytes = NULL;
    }
    if (file)
        fclose(file);
    errno = cause;
    return bytes;
}

static void *copy_of(const void *bytes, size_t size)
{
    void *copy = malloc(size + 1);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

void *npy_load(const pare_options *options, const char *path, struct npy *npy,
               struct problem *problem)
{
    size_t size = 0;
    const void *given = pare_option_file(options, path, &size);
    void *bytes = given ? copy_of(given, size) : read_file(path, &size);
    const char *fault = bytes ? npy_parse(bytes, size, npy) : strerror(errno);
    if (!fault)
        return bytes;

    problem_set(problem, "%s: %s", path, fault);
    free(bytes);
    return NULL;
}
