/* Parameters and `.const` data lie in constant banks, which serve one address of a warp at a time.
 * The same bytes can be read on the global path, which serves them all at once. */
#ifndef OPT_BANKS_H
#define OPT_BANKS_H

#include "opt/pass.h"

/* Whether this load of parameters or constants is better made through their generic address. */
bool should_leave_bank(Pass *pass, Space space, const Stmt *load);

/* Whether a parameter is `.ptr.const`. ptxas then allows no `cvta.const` in the module. */
bool has_const_pointers(Module *module);

#endif
