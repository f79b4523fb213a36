/* The list of all that the executor can run. */
#ifndef CHECK_FORMS_H
#define CHECK_FORMS_H

#include "check/operation.h"

typedef struct Form {
    const char *opcode;
    /* Groups with spaces between them, each a choice such as `lo|hi`. A mnemonic has one word of
     * each group, in any order; at most one if the group starts with `?`. */
    const char *modifiers;
    const char *types; /* likewise, but in this order */
    Action action;
    uint8_t results;
    uint8_t least_sources, most_sources; /* without a cache policy */
} Form;

/* NULL unless one form accounts for every word of the mnemonic. */
const Form *form_of(const char *mnemonic);

#endif
