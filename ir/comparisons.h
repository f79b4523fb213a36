/* The algebra of comparisons (PTX ISA, section 9.3.1). */
#ifndef IR_COMPARISONS_H
#define IR_COMPARISONS_H

#include "ir/mnemonic.h"

Compare compare_inverted(Compare compare, Type type);
Compare compare_swapped(Compare compare);

/* A set of the outcomes less, equal and greater: those for which an integer comparison holds. */
unsigned outcomes_of(Compare compare);

#endif
