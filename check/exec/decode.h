/* The executor's own reading of a mnemonic. It uses nothing of the opcode table in ir/, whose
 * mistakes it has to catch. */
#ifndef CHECK_EXEC_DECODE_H
#define CHECK_EXEC_DECODE_H

#include "check/exec/operation.h"

#include <stddef.h>

/* DO_UNSUPPORTED unless forms.c lists it. */
ExecOperation operation_decode(const char *mnemonic);

/* LANE_NONE for an unknown name. */
ExecType exec_type_named(const char *word, size_t length);

#endif
