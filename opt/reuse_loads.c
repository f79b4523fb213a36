/* reuse-loads: fewer global loads and stores, on the alias analysis of promote-nc.
 *
 * No access moves across a barrier, a fence, an ordered access, or a call that may touch its bytes,
 * and none is added. Each step changes what the next would see, so a round takes only one. */
#include "opt/reuse/reuse.h"

static void run(Pass *pass) {
    Reuse reuse = {pass};
    if (!collect_events(&reuse))
        return;
    remove_redundant_loads(&reuse);
    if (!pass->changed)
        remove_overwritten_stores(&reuse);
    if (!pass->changed)
        promote_locations(&reuse);
    if (reuse.work_left < 0)
        remark_missed(pass, pass->function->first,
                      "the function has more accesses than the budget allows; the rest stay", NULL);
}

const PassInfo reuse_loads_pass = {
    {"reuse-loads", "remove repeated loads and stores, and move invariant ones out of loops", true},
    run,
    .needs_wide_addresses = true};
