#include "onnxruntime/check/library.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef const struct api_base *get_base_fn(void);

static const char *const usual_files[] = {
#ifdef ONNXRUNTIME_PREFIX
    ONNXRUNTIME_PREFIX "/lib/libonnxruntime.so.1",
    ONNXRUNTIME_PREFIX "/lib/libonnxruntime.so",
#endif
    "libonnxruntime.so.1",
    "libonnxruntime.so",
};

static const char advice[] = "Run \"pip install onnxruntime\", and set ONNXPARE_ONNXRUNTIME to the "
                             "file onnxruntime/capi/libonnxruntime.so.* that it installs";

const char *library_path(const char *file, char path[PATH_MAX])
{
    return realpath(file, path) ? path : file;
}

/* A file that the user names is the only one tried, lest another runtime be taken for it. */
static void *open_named(const char *file, struct problem *problem)
{
    char path[PATH_MAX];
    void *library = dlopen(library_path(file, path), RTLD_NOW | RTLD_LOCAL);
    if (!library)
        problem_set(problem, "cannot load ONNX Runtime: %s. %s", dlerror(), advice);
    return library;
}

static void *open_usual(struct problem *problem)
{
    problem_set(problem, "ONNX Runtime is needed, but was not found. %s. Tried", advice);
    for (size_t i = 0; i < sizeof usual_files / sizeof *usual_files; i++) {
        void *library = dlopen(usual_files[i], RTLD_NOW | RTLD_LOCAL);
        if (library)
            return library;
        problem_append(problem, "%s %s", i == 0 ? "" : ";", dlerror());
    }
    return NULL;
}

static void copy_entries(struct api *api, api_entry_fn *const *table)
{
#define COPY(position, result, name, ...) api->name = (result(*)(__VA_ARGS__))table[position];
    API_ENTRIES(COPY)
#undef COPY
}

bool library_load(const char *file, struct api *api, const char **version, struct problem *problem)
{
    if (!file || !*file)
        file = getenv("ONNXPARE_ONNXRUNTIME");
    void *library = file && *file ? open_named(file, problem) : open_usual(problem);
    if (!library)
        return false;

    get_base_fn *get_base = (get_base_fn *)dlsym(library, "OrtGetApiBase");
    if (!get_base)
        return problem_set(problem, "that library is not ONNX Runtime: %s. %s", dlerror(), advice);
    *version = get_base()->GetVersionString();
    api_entry_fn *const *table = get_base()->GetApi(API_VERSION);
    if (!table)
        return problem_set(problem, "ONNX Runtime %s is too old; 1.14 or later is needed",
                           *version);
    copy_entries(api, table);
    return true;
}
