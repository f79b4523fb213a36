#include "programs/wrap/lengths.h"

#include "programs/wrap/inspect.h"
#include "programs/wrap/rewrite.h"

/* A fast path stands beside a fallback that does not run. The next two take accesses out of loops,
 * which ptxas then unrolls further, so that no static count shows their gain. Nor does one show
 * the turns that a constant bank takes. */
static const char *const passes[] = {"fast-paths", "reuse-loads", "widen-accesses",
                                     "unbank-tables"};

Words longer_by_design(const char *path, const char *rewrites) {
    Words functions = {0};
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        words_extend(&functions, rewritten_functions(rewrites, passes[i]));
    return with_callers(path, functions);
}
