/* The options of a pass, and their values. */
#ifndef CORE_PIPELINE_OPTIONS_H
#define CORE_PIPELINE_OPTIONS_H

#include "pipeline/pipeline.h"

/* A value as it was written, and as its option's kind reads it. */
struct setting {
    const char *text;
    struct place place;
    bool flag;
    int64_t integer;
    size_t size;
    double number;
};

struct option {
    const char *name;
    const char *help;
    pare_option_kind kind;
    bool is_assigned;     /* the fallback no longer holds */
    struct list settings; /* of struct setting; only a list has more than one */
};

/* options.c */

/* Assigns an option of one pass, or of the enabled ones in a group or a pattern. */
pare_status options_assign(pare_pipeline *pipeline, const char *passes, const char *name,
                           const char *text, struct place place, pare_error **error);
/* Whether the pass has read an option that it never added. `text` then gets a warning. */
bool options_describe_misreading(const pare_pass *pass, char *text, size_t size);
/* "FILE:LINE" of the option whose value is this text; NULL if no file has set it. */
const char *options_place_of(const pare_registry *r, struct arena *arena, const char *text,
                             size_t length);

/* setting.c */

/* Reads the setting's text as a value of this kind. `name` is for the error. */
pare_status setting_parse(struct setting *setting, pare_option_kind kind, const char *name,
                          pare_error **error);

#endif
