/* What lives for one call of a plugin's callback. */
#ifndef CORE_MATCH_CALLBACK_H
#define CORE_MATCH_CALLBACK_H

#include <onnxpare/rewrite.h>

/* Takes over a reference, and releases it when the callback returns. Returns the tensor, or
 * NULL when that is NULL or the model has failed. */
const pare_tensor *match_hold_tensor(pare_match *m, const pare_tensor *tensor);

#endif
