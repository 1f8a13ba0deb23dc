/* Opening a plugin's shared object.
 *
 * libltdl reports every failure as "file not found" and binds symbols late, so dlopen probes the
 * file first. A module is made resident: a lazy tensor may call it after its pipeline is gone.
 */
#include "pipeline/pipeline.h"

#include <dlfcn.h>
#include <ltdl.h>
#include <pthread.h>

static const char symbol[] = "pare_plugin";

/* A descriptor may be as short as that of ABI version 1. Read a later member only if `size` covers
 * it. */
enum { FIRST_DESCRIPTOR_SIZE = offsetof(pare_descriptor, init) + sizeof(void (*)(void)) };

/* libltdl has global state and no locks. */
static pthread_mutex_t ltdl_lock = PTHREAD_MUTEX_INITIALIZER;
static bool ltdl_is_ready;

static const pare_descriptor *open_resident(const char *path)
{
    const pare_descriptor *descriptor = NULL;
    pthread_mutex_lock(&ltdl_lock);
    ltdl_is_ready = ltdl_is_ready || lt_dlinit() == 0;
    lt_dlhandle module = ltdl_is_ready ? lt_dlopen(path) : NULL;
    if (module && lt_dlmakeresident(module) == 0)
        descriptor = lt_dlsym(module, symbol);
    pthread_mutex_unlock(&ltdl_lock);
    return descriptor;
}

static pare_status check_version(const pare_descriptor *descriptor, const char *path,
                                 struct place place, pare_error **error)
{
    if (descriptor->abi_version >= 1 && descriptor->abi_version <= PARE_NEWEST_ABI_VERSION)
        return PARE_OK;
    return place_error(place, error,
                       "%s was built for plugin ABI version %u, but this onnxpare has version %d; "
                       "rebuild the plugin or upgrade onnxpare",
                       path, (unsigned)descriptor->abi_version, PARE_NEWEST_ABI_VERSION);
}

static pare_status check_descriptor(const pare_descriptor *descriptor, const char *path,
                                    struct place place, pare_error **error)
{
    if (!descriptor)
        return place_error(place, error, "%s is no plugin: it lacks %s, which PARE_PLUGIN defines",
                           path, symbol);
    if (check_version(descriptor, path, place, error) != PARE_OK)
        return PARE_FAILED;
    if (descriptor->size < FIRST_DESCRIPTOR_SIZE || !descriptor->init || !descriptor->summary)
        return place_error(place, error, "%s has an incomplete descriptor; use PARE_PLUGIN", path);
    return PARE_OK;
}

/* A plugin for a newer ABI tends to need symbols that we lack. Its version says more than they. */
static pare_status explain_failure(const char *path, struct place place, pare_error **error)
{
    pare_error *reason = NULL;
    error_set(&reason, "%s", dlerror());

    void *probe = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const pare_descriptor *descriptor = probe ? dlsym(probe, symbol) : NULL;
    if (!descriptor || check_version(descriptor, path, place, error) == PARE_OK)
        place_error(place, error, "cannot load %s: %s", path, pare_error_message(reason));
    if (probe)
        dlclose(probe);
    pare_error_free(reason);
    return PARE_FAILED;
}

pare_status plugin_open(struct plugin *plugin, struct place place, pare_error **error)
{
    if (plugin->descriptor)
        return PARE_OK;
    void *probe = dlopen(plugin->path, RTLD_NOW | RTLD_LOCAL);
    if (!probe)
        return explain_failure(plugin->path, place, error);

    pare_status status = check_descriptor(dlsym(probe, symbol), plugin->path, place, error);
    if (status == PARE_OK)
        plugin->descriptor = open_resident(plugin->path);
    if (status == PARE_OK && !plugin->descriptor)
        status = place_error(place, error, "libltdl cannot load %s; memory may have run out",
                             plugin->path);
    dlclose(probe);
    return status;
}
