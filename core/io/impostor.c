#include "io/impostor.h"

#include <string.h>

/* Git LFS keeps its pointers shorter than this. */
enum { HEAD_BYTES = 1024 };

#define LFS_START "version https://git-lfs"
#define UNPACK ", not an ONNX model; unpack it first"
#define EXPORT ", not an ONNX model; export the model to ONNX first"
#define CONVERT "; only the binary form is read, which onnx.load and onnx.save convert it to"

static const struct signature {
    size_t offset;
    const char *bytes;
    const char *message;
} signatures[] = {
    {0, LFS_START,
     "this is a Git LFS pointer, not the model; fetch the model with \"git lfs pull\""},
    {0, "PK\3\4", "this is a zip archive, such as a PyTorch checkpoint, not an ONNX model"},
    {0, "\x1F\x8B", "this is a gzip archive" UNPACK},
    {0, "BZh", "this is a bzip2 archive" UNPACK},
    {0, "\3757zXZ", "this is an xz archive" UNPACK},
    {0, "\x28\xB5\x2F\xFD", "this is a zstd archive" UNPACK},
    {0, "7z\xBC\xAF", "this is a 7z archive" UNPACK},
    {0, "Rar!", "this is a RAR archive" UNPACK},
    {257, "ustar", "this is a tar archive" UNPACK},
    {4, "ORTM", "this is in ONNX Runtime's .ort format; use the .onnx file that it was made from"},
    {4, "TFL3", "this is a TensorFlow Lite file" EXPORT},
    {0, "GGUF", "this is a GGUF file" EXPORT},
    {0, "\x89HDF", "this is an HDF5 file, as Keras writes" EXPORT},
    {8, "{\"", "this is a safetensors file of weights" EXPORT},
};

/* `head` gets the start of the file, and then zeros. */
static bool read_head(const struct input *file, char head[HEAD_BYTES + 1])
{
    memset(head, 0, HEAD_BYTES + 1);
    return input_read(file, 0, file->size < HEAD_BYTES ? (size_t)file->size : HEAD_BYTES, head);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *text_message(const char *text)
{
    bool has_version = strstr(text, "ir_version") || strstr(text, "irVersion");
    if (*text == '{')
        return has_version ? "this is a model in ONNX's JSON form" CONVERT
                           : "this is JSON, not an ONNX model";
    if (starts_with(text, "<!") || starts_with(text, "<html") || (*text == '<' && !has_version))
        return "this is an HTML page, not an ONNX model; download the raw file instead";
    if (has_version && (*text == '<' || *text == '#' || starts_with(text, "ir_version")))
        return "this is a model in ONNX's text form" CONVERT;
    return NULL;
}

const char *impostor_message(const struct input *file)
{
    char head[HEAD_BYTES + 1];
    if (!read_head(file, head))
        return NULL;
    const char *text = head + strspn(head, " \t\r\n\xEF\xBB\xBF");
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++) {
        size_t offset = signatures[i].offset;
        if (starts_with(offset > 0 ? head + offset : text, signatures[i].bytes))
            return signatures[i].message;
    }
    return text_message(text);
}

bool is_lfs_pointer(const struct input *file)
{
    char head[HEAD_BYTES + 1];
    return file->size < HEAD_BYTES && read_head(file, head) && starts_with(head, LFS_START);
}
