#include "io/commit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* A second name lets the old model come back, and leaves no moment without a model. A file system
 * that has no hard links does without. Data gets none, as onnx refuses data that has two names. */
static int keep_old_model(struct target *interim)
{
    const char *name = target_spare_name(interim);
    if (!name)
        return ENOMEM;
    if (linkat(AT_FDCWD, interim->path, AT_FDCWD, name, 0) == 0)
        interim->backup = name;
    return 0;
}

static int move_aside(struct target *data)
{
    const char *name = target_spare_name(data);
    if (!name)
        return ENOMEM;
    if (rename(data->path, name) != 0)
        return errno;
    data->backup = name;
    return 0;
}

static bool move_back(struct target *target)
{
    if (!target->backup || rename(target->backup, target->path) != 0)
        return false;
    target->backup = NULL;
    return true;
}

/* Takes the steps backwards, and stops at one that fails: the old model must not come back before
 * the old data has. */
static void undo(struct target *interim, struct target *data, const char *new_data)
{
    bool is_undone = (data->temporary || rename(data->path, new_data) == 0) &&
                     (!data->backup || move_back(data)) && (!interim || move_back(interim));
    data->temporary = is_undone ? new_data : NULL;
    data->backup = NULL;
    if (interim)
        interim->backup = NULL;
}

int commit_with_data(struct target *model, struct target *interim, struct target *data)
{
    int failure = interim ? keep_old_model(interim) : 0;
    if (!failure && interim)
        failure = target_put_in_place(interim);
    if (failure)
        return failure;

    const char *new_data = data->temporary;
    if (data->exists)
        failure = move_aside(data);
    if (!failure)
        failure = target_put_in_place(data);
    if (!failure)
        failure = target_put_in_place(model);
    if (failure)
        undo(interim, data, new_data);
    return failure;
}
