/* Text for people to read. ONNX's names are UTF-8, whatever the host program's locale. */
#ifndef CORE_JOB_TEXT_H
#define CORE_JOB_TEXT_H

#include "base/system.h"

struct text_locale {
    locale_t own;
    locale_t host;
};

/* Has this thread take text as UTF-8, and write numbers with a decimal point. False when there is
 * no memory; else leave it again. */
bool text_locale_enter(struct text_locale *locale);
void text_locale_leave(const struct text_locale *locale);
/* In that locale: how many columns a printable text takes on a terminal. */
size_t text_width(const char *text);

/* Such as "97.5 MiB". */
struct size_text {
    char text[16];
};

struct size_text size_text(uint64_t bytes);

#endif
