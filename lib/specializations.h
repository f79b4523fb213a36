/* Reading --specialize. */
#ifndef LIB_SPECIALIZATIONS_H
#define LIB_SPECIALIZATIONS_H

#include "opt/settings.h"

/* Takes the text after `=`. Returns NULL, or a message in `arena` and adds nothing. */
const char *add_specialization(Settings *settings, Arena *arena, const char *value);

#endif
