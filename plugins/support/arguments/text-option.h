/* Options that hold pattern text, one line in each item. */
#ifndef PLUGINS_SUPPORT_ARGUMENTS_TEXT_OPTION_H
#define PLUGINS_SUPPORT_ARGUMENTS_TEXT_OPTION_H

#include <onnxpare/plugin.h>

/* The items as one text. NULL fails the configuration, as does an option with no item. */
const char *join_lines(pare_registry *r, const pare_options *options, const char *name);
/* After a call has failed on the texts of these two options, says where. Returns PARE_FAILED. */
pare_status point_at_error(pare_registry *r, const pare_options *options, const char *first,
                           const char *second);

#endif
