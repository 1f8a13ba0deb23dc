/* Putting a model and its data file in place.
 *
 * Two renames cannot be one step, and between them the old model would read the new weights, or the
 * new model the old ones. So an interim model, which names the data's temporary file, goes first:
 *
 *     1. interim model -> OUT         the new model works
 *     2. data          -> OUT.data    the model names a file that is missing
 *     3. model         -> OUT         the new model works
 */
#ifndef CORE_IO_COMMIT_H
#define CORE_IO_COMMIT_H

#include "io/target.h"

/* Returns 0 or an errno. The targets are written and closed; `interim` is NULL when there is no old
 * model. A failure is undone. Where that is not possible, every file that is still needed stays. */
int commit_with_data(struct target *model, struct target *interim, struct target *data);

#endif
