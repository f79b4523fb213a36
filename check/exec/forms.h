/* The list of all that the executor can run. */
#ifndef CHECK_EXEC_FORMS_H
#define CHECK_EXEC_FORMS_H

#include "check/exec/operation.h"

typedef struct RunnableForm {
    const char *opcode;
    /* Groups with spaces between them, each a choice such as `lo|hi`. A mnemonic has one word of
     * each group, in any order; at most one if the group starts with `?`. */
    const char *modifiers;
    const char *types; /* likewise, but in this order */
    ExecAction action;
    uint8_t results;
    uint8_t least_sources, most_sources; /* without a cache policy */
} RunnableForm;

/* NULL unless one form accounts for every word of the mnemonic. */
const RunnableForm *runnable_form(const char *mnemonic);

#endif
