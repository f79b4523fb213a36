/* reuse-loads: fewer global loads and stores, on the alias analysis of promote-nc.
 *
 * No access moves across a barrier, a fence, an ordered access, or a call that may touch its bytes,
 * and none is added. Each step changes what the next would see, so a round takes only one. */
#include "opt/passes/reuse_loads/budget.h"
#include "opt/passes/reuse_loads/events.h"
#include "opt/passes/reuse_loads/overwritten_stores.h"
#include "opt/passes/reuse_loads/redundant_loads.h"
#include "opt/passes/reuse_loads/regions.h"

static void run(Pass *pass) {
    Reuse reuse = {pass};
    if (!list_events(&reuse) || !sort_accesses(&reuse))
        return;
    find_footprints(&reuse);
    void (*const steps[])(Reuse *) = {remove_redundant_loads, remove_overwritten_stores,
                                      promote_locations};
    for (size_t i = 0; i < COUNT_OF(steps) && !pass->changed; i++) {
        refill_budget(&reuse);
        steps[i](&reuse);
    }
    if (reuse.budget.first_loss)
        remark_missed(
            pass, reuse.budget.first_loss,
            "the function has more accesses than the budget allows; this one stays, and so "
            "may others in its loop",
            NULL);
}

const PassInfo reuse_loads_pass = {
    {"reuse-loads", "remove repeated loads and stores, and move invariant ones out of loops", true},
    run,
    .needs_wide_addresses = true};
