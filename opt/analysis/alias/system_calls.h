/* The functions behind `printf` and `assert`. The driver defines them, unless the module does; see
 * "System Calls" in NVIDIA's PTX Writer's Guide to Interoperability. */
#ifndef OPT_ANALYSIS_ALIAS_SYSTEM_CALLS_H
#define OPT_ANALYSIS_ALIAS_SYSTEM_CALLS_H

#include "ir/instructions.h"

/* `callee` may be NULL. */
bool is_printf(const Function *callee);
bool is_failed_assertion(const Function *callee);

/* Whether the variable is a string of this module alone, in which no `%n` can be read. */
bool is_format_that_only_prints(const Module *module, const Symbol *variable);

#endif
