/* Where PTX is itself what the compiler makes, it is rewritten afterwards. */
#ifndef PROGRAMS_CC_PRODUCTS_H
#define PROGRAMS_CC_PRODUCTS_H

#include "programs/cc/compile.h"

/* Returns a wait status. */
int run_and_optimize_products(const Compile *compile);

#endif
