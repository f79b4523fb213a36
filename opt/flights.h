/* What .nc does to ptxas's registers. It lets a load start above the stores before it, and the
 * result then waits in registers. */
#ifndef OPT_FLIGHTS_H
#define OPT_FLIGHTS_H

#include "opt/pass.h"

/* By Stmt.index: the loads that, once non-coherent, would take the registers of resident warps. */
const bool *find_costly_flights(Pass *pass);

#endif
