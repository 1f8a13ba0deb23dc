/* What the public constructors of tensors share. */
#ifndef CORE_WEIGHTS_MAKE_H
#define CORE_WEIGHTS_MAKE_H

#include "rewrite/transaction.h"

/* tensor_derive, for a tensor that lives until the callback returns. */
const pare_tensor *match_derive_tensor(pare_match *m, pare_dtype dtype, int rank,
                                       const int64_t *dims, const struct recipe *recipe);
/* Fails the run, because a pass gave `function` arguments that it does not take. Returns NULL. */
const pare_tensor *match_refuse_tensor(pare_match *m, const char *function, const char *reason);

#endif
