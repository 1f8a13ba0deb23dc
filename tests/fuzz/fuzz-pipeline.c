/* Pipeline files: one is refused with its place, or is printed as a file that means the same.
 *
 * The plugins are built in, and the file lies alone in a new folder. Inputs that could name a path
 * outside it are passed over, since a pipeline loads code.
 */
#include "../unit/built-in.h"
#include "fuzz.h"
#include "pipeline/pipeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* That of plugins/edit/rewrite.c. */
extern const pare_descriptor pare_plugin;

static char folder[] = "pipeline-XXXXXX";
static char path[sizeof folder + sizeof "/self.ini"];

static pare_status add_options(pare_registry *r)
{
    pare_add_option(r, "text", PARE_OPTION_TEXT, NULL, "help");
    pare_add_option(r, "flag", PARE_OPTION_FLAG, "no", "help");
    pare_add_option(r, "int", PARE_OPTION_INT, "1", "help");
    pare_add_option(r, "size", PARE_OPTION_SIZE, "1KiB", "help");
    pare_add_option(r, "number", PARE_OPTION_NUMBER, NULL, "help");
    return pare_add_option(r, "list", PARE_OPTION_LIST, NULL, "help");
}

static pare_status ask_to_be_last(pare_registry *r)
{
    return pare_set_stage(r, "finish");
}

static void remove_folder(void)
{
    unlink(path);
    rmdir(folder);
}

static void write_file(const void *bytes, size_t size)
{
    if (!*path) {
        require(mkdtemp(folder) && atexit(remove_folder) == 0, "there is a folder", NULL);
        snprintf(path, sizeof path, "%s/self.ini", folder);
    }
    unlink(path);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0,
            "the file can be written", NULL);
}

/* Reads the bytes as a pipeline file, and returns it as it is printed. */
static char *reprint(const void *bytes, size_t size, pare_error **error)
{
    write_file(bytes, size);
    pare_pipeline *pipeline = pipeline_without_plugins(folder);
    add_built_in(pipeline, "rewrite", pare_plugin.init);
    add_built_in(pipeline, "fuse-one", add_options);
    add_built_in(pipeline, "fuse-two", add_options);
    add_built_in(pipeline, "last", ask_to_be_last);

    char *text = NULL;
    if (pare_pipeline_read(pipeline, path, error) == PARE_OK &&
        pare_pipeline_finish(pipeline, error) == PARE_OK)
        text = pare_pipeline_text(pipeline, error);
    pare_pipeline_free(pipeline);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (memchr(bytes, '/', size) || memmem(bytes, size, "..", 2))
        return 0;

    pare_error *error = NULL;
    char *text = reprint(bytes, size, &error);
    if (!text) {
        require_reason(error);
        return 0;
    }
    char *again = reprint(text, strlen(text), &error);
    require(again, "the printed pipeline loads", &error);
    require(strcmp(text, again) == 0, "the printed pipeline is printed the same", NULL);
    free(again);
    free(text);
    return 0;
}
