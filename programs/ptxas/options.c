#include "programs/ptxas/options.h"

#include "programs/wrap/settings.h"

/* Even --help and --version belong to ptxas: Triton reads its release. So do -O0 and -O3, and the
 * library's options come from PTXOPT_FLAGS alone. */
const ProgramUsage ptxas_usage = {.program = "ptxopt-ptxas", .own = wrapper_options};
