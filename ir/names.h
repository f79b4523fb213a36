/* The module's interned names, and the predefined ones. */
#ifndef IR_NAMES_H
#define IR_NAMES_H

#include "ir/ir.h"

Name *name_intern(Module *module, const char *text, size_t length);
Name *name_find(const Module *module, const char *text, size_t length);
const Mnemonic *mnemonic_intern(Module *module, const char *text, size_t length);

/* NULL for one that may change between reads and has no known bound, such as %clock. */
const Special *special_named(const char *text, size_t length);

/* Whether declaring this name hides one of those, as `%tid` does. */
bool hides_special(const Name *name);

#endif
