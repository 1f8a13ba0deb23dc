/* Folding past a result that is too large to keep. */
#ifndef PLUGINS_FOLD_CONSTANTS_CHAIN_H
#define PLUGINS_FOLD_CONSTANTS_CHAIN_H

#include <onnxpare/plugin.h>

/* The root reads only constants, but could not be folded. This follows its result to a later one
 * that is small enough, and commits that as a constant. PARE_REJECTED when there is none. */
pare_status fold_chain(pare_match *m);

#endif
