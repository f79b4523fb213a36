/* A private copy of a function. It prints with the original's comments and layout. */
#ifndef IR_CLONE_FUNCTION_H
#define IR_CLONE_FUNCTION_H

#include "ir/ir.h"

/* A function with variables of static lifetime can have none. */
bool can_clone_function(const Function *function);

/* Its name is the original's, `$` and `suffix`. */
Function *clone_function(Function *original, const char *suffix);

#endif
