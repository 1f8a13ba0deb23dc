/* The parts of a pipeline. All of them live in its arena. */
#ifndef CORE_PIPELINE_PIPELINE_H
#define CORE_PIPELINE_PIPELINE_H

#include "base/error.h"
#include "operator/pass.h"
#include "pipeline/place.h"

#include <onnxpare/pipeline.h>

#include <stdatomic.h>

/* A shared object in a plugin folder, or a part of the host program. */
struct plugin {
    const char *name;
    const char *path;
    bool is_preferred; /* its folder was asked for, so a later one does not replace it */
    bool is_standard;  /* it comes with onnxpare */
    const pare_descriptor *descriptor;
    pare_init_fn *host_init; /* called in place of the descriptor's, unless NULL */
    void *host_data;
};

/* A function that a plugin has registered, with its data. */
struct hook {
    pare_configure_fn *configure;
    pare_check_fn *checker;
    void *data;
};

struct pare_options {
    struct list all;                 /* of struct option */
    const struct list *memory_files; /* the pipeline's */
    /* The first name that a plugin has read without having added it. Any run may set it. */
    _Atomic(char *) unknown_name;
};

/* One use of a plugin. Each plugin has one under its own name; a file can define more. */
struct pare_pass {
    const char *name;
    struct plugin *plugin;
    struct place place; /* where a file defines it, or first names it */
    bool is_enabled;
    bool is_disabled;   /* on purpose, at some time */
    bool is_declined;   /* a lowering that was disabled by name, so no target enables it */
    bool is_implied;    /* a lowering that the target has enabled */
    bool is_customized; /* it was defined by a file, or given options */
    bool is_displaced;  /* its name belongs to another, so it is in no stage */

    /* Set by loading it. */
    bool is_loaded;
    bool is_configured;
    bool error_has_place; /* the registry's error already says where it is */
    const char *summary;
    const char *stage;
    pare_registry registry;
    pare_options options;
    struct list hooks; /* of struct hook */
};

struct stage {
    const char *name;
    const char *file;            /* that first named it, or NULL */
    const struct stage *after;   /* the stage that it was placed after, or NULL */
    const struct stage *cleanup; /* for a stage that the target adds: runs again if it rewrites */
    bool repeats;
    struct list passes;         /* of pare_pass */
    pare_registry **registries; /* of those passes, once the pipeline is finished */
};

/* A name for several passes. */
struct group {
    const char *name;
    struct list passes; /* of pare_pass */
};

/* An operator that the target lacks, as the user wrote it. */
struct lack {
    const char *name;
    struct place place;
};

struct pare_pipeline {
    struct arena arena;
    struct catalogue catalogue;
    struct list pipeline_folders; /* in search order; the last has the shipped pipelines */
    size_t added_pipeline_folder_count;
    struct list plugin_folders; /* all but the installed one, in search order */
    size_t preferred_folder_count;
    struct list plugins;       /* of struct plugin, in the order of their discovery */
    struct list operator_sets; /* of pare_pass, one for each ops-* plugin */
    struct list passes;        /* of pare_pass, by name */
    struct list displaced;     /* of pare_pass, which are not among those */
    struct list groups;        /* of struct group */
    struct list stages;        /* of struct stage, in running order */
    struct list files;         /* of struct pipeline_file */
    struct list lacks;         /* of struct lack */
    struct list memory_files;  /* see host.c */
    size_t loaded_count;
    bool is_strict;
    bool distinct_dims;
    bool is_finished;
};

/* installation.c */

struct installation {
    const char *plugins;
    const char *site; /* an administrator's pipelines; NULL in a build tree */
    const char *shipped;
};

/* The arena has failed if memory has run out. */
struct installation installation_find(struct arena *arena);

/* host.c */

/* `given` has its name, and the host's function and data. */
pare_status host_add_pass(pare_pipeline *pipeline, struct plugin given, const char *summary,
                          pare_error **error);
pare_status host_add_file(pare_pipeline *pipeline, const char *name, const void *bytes, size_t size,
                          pare_error **error);

/* folders.c */

/* Finds the pipeline folders and plugins of this installation, and those of the environment. */
pare_status folders_find(pare_pipeline *pipeline, pare_error **error);
pare_status folders_add(pare_pipeline *pipeline, const char *folder, struct place place,
                        pare_error **error);
pare_status folders_add_pipelines(pare_pipeline *pipeline, const char *folder, pare_error **error);
struct plugin *plugin_find(const pare_pipeline *pipeline, const char *name);

/* loader.c */

/* Sets the plugin's descriptor. The shared object then stays loaded until the process ends. */
pare_status plugin_open(struct plugin *plugin, struct place place, pare_error **error);

/* passes.c */

/* Adds a pass under a new name. NULL when there is no memory. */
pare_pass *pass_define(pare_pipeline *pipeline, const char *name, struct plugin *plugin);
pare_pass *pass_find(const pare_pipeline *pipeline, const char *name);
struct group *group_find(const pare_pipeline *pipeline, const char *name);
/* Like pass_find, but a missing pass is an error. */
pare_pass *pass_require(const pare_pipeline *pipeline, const char *name, struct place place,
                        pare_error **error);
/* Adds to `selected` the passes that a name, a group or a pattern stands for. */
pare_status passes_select(pare_pipeline *pipeline, const char *name, struct place place,
                          struct list *selected, pare_error **error);

/* name-clash.c */

/* Whether onnxpare has a plugin with this file name. */
bool is_shipped_plugin(const char *file);
/* Whether a pipeline file, given by its path, comes with onnxpare. False for NULL. */
bool is_shipped_file(const pare_pipeline *pipeline, const char *file);
/* Whether it is one of those, and its rules are not the user's text. */
bool has_standard_rules(const struct plugin *plugin);
/* Whether another plugin, pass or group of the same name may be the older one. */
bool plugin_gives_way(const struct plugin *plugin);
/* Frees the name, if such a plugin's own pass has it. False when there is no memory. */
bool pass_give_way(pare_pipeline *pipeline, const char *name);
/* Like pass_find, but a shipped pipeline means the standard pass, even if that has given way. */
pare_pass *pass_meant_at(const pare_pipeline *pipeline, const char *name, struct place place);

/* setup.c */

/* Loads the ops-* plugins that are not loaded yet. */
pare_status operator_sets_load(pare_pipeline *pipeline, pare_error **error);
/* Runs the plugin's `init`, unless that is done. */
pare_status pass_load(pare_pipeline *pipeline, pare_pass *pass, pare_error **error);
pare_status pass_configure(pare_pass *pass, pare_error **error);

/* stages.c */

/* The name of a standard stage as a constant; NULL for any other. */
const char *standard_stage(const char *name);
/* The stage of this name, which is made if there is none. NULL when there is no memory. */
struct stage *stage_define(pare_pipeline *pipeline, const char *name, const char *file);
/* Moves a stage to just before or after the one that is named. */
pare_status stage_move(pare_pipeline *pipeline, struct stage *stage, const char *anchor_name,
                       bool after, struct place place, pare_error **error);
pare_status stage_add(pare_pipeline *pipeline, struct stage *stage, pare_pass *pass,
                      pare_error **error);
/* Takes a pass out of every stage. */
void stages_discard(pare_pipeline *pipeline, const pare_pass *pass);
/* These take what passes_select does. */
pare_status passes_enable(pare_pipeline *pipeline, const char *name, struct place place,
                          pare_error **error);
pare_status passes_disable(pare_pipeline *pipeline, const char *name, struct place place,
                           pare_error **error);

/* target.c */

/* Whether a name or a pattern is one of lowerings: it starts with "lower-". */
bool is_lowering_name(const char *name);
/* The empty name clears the list. */
pare_status target_add_lack(pare_pipeline *pipeline, const char *op, struct place place,
                            pare_error **error);
/* Whether an operator is lacked, or a configured pass has limited the opset. */
bool target_is_set(const pare_pipeline *pipeline);
/* Checks the names of the lacked operators, and enables the lowerings. */
pare_status target_finish(pare_pipeline *pipeline, pare_error **error);

/* include.c */

/* Reads the pipeline file that a name or a path stands for, as seen from `place`. */
pare_status pipeline_include(pare_pipeline *pipeline, const char *name, struct place place,
                             pare_error **error);
pare_status pipeline_include_text(pare_pipeline *pipeline, const char *text, const char *name,
                                  pare_error **error);
/* A path that a file names, as seen from the current folder. NULL when there is no memory. */
const char *path_from(struct arena *arena, struct place place, const char *path);

/* sections.c */

/* Does what a file's entries say. */
pare_status sections_apply(pare_pipeline *pipeline, const struct list *entries, pare_error **error);

#endif
