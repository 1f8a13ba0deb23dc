/* Values that repeat one number. */
#ifndef PLUGINS_SUPPORT_SIZES_FILL_H
#define PLUGINS_SUPPORT_SIZES_FILL_H

#include <onnxpare/plugin.h>

/* Goes back past a few nodes that only pick, move or repeat the elements of their input. */
const pare_value *source_of_elements(const pare_value *value);
/* Whether every element is `number`, and comes from a constant or a ConstantOfShape. */
bool is_filled_with(const pare_value *value, double number);

#endif
