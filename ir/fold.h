/* What an integer instruction makes of constants. Nothing else in ir/ or opt/ works that out. */
#ifndef IR_FOLD_H
#define IR_FOLD_H

#include "ir/mnemonic.h"

/* Inputs are cut to their types, and the result is sign-extended from its own. False for any other
 * instruction, and where the ISA leaves the result open. */
bool fold(const Mnemonic *mnemonic, const int64_t *inputs, uint32_t count, int64_t *result);

/* The number that a value's low bits stand for in a type. A .u64 of 2^63 or more is negative. */
int64_t fold_as(int64_t value, Type type);

#endif
