/* widen-accesses: adjacent loads, and adjacent stores, become one vector or one word.
 *
 * The wide access touches just the bytes that the narrow ones did, and is aligned to its size. They
 * were in one block, and none passes a barrier or an access that may touch its bytes. ptxas does
 * the same for shared memory, whose layout it knows. */
#include "opt/cost.h"
#include "opt/passes/widen_accesses/copy_loops.h"
#include "opt/passes/widen_accesses/lanes.h"

static Widening plan_asking(Pieces *pieces, Asking asks) {
    Widening plan = {asks};
    plan_bundles(pieces, &plan);
    plan_copy_loops(&pieces->alignments, &plan);
    return plan;
}

static int64_t time_at_stake(const Pass *pass, Estimate now) {
    int64_t body = now.work + now.delay - size_of_block(pass->cfg->blocks);
    return pass->fast_path->time_before > body ? pass->fast_path->time_before - body : 0;
}

/* A launch that fails the test loses the kernel's other gains too. So each further kind of
 * condition must save a share of the kernel's time, beyond its own. Odd pitches are common, so
 * those must also make up for what the fast path has gained so far. */
static Widening choose_plan(Pieces *pieces) {
    static const int percent_asked[] = {[ASKS_POINTERS] = 2, [ASKS_PITCHES] = 15};
    Pass *pass = pieces->alignments.pass;
    Widening best = plan_asking(pieces, ASKS_NOTHING);
    if (!pieces->alignments.may_test || (!pieces->rows.count && !pass->cfg->loop_count))
        return best;
    Estimate whole = estimate(pass->cfg);
    for (Asking asks = ASKS_POINTERS; asks <= ASKS_PITCHES; asks++) {
        Widening plan = plan_asking(pieces, asks);
        int64_t gain = plan.saved - best.saved - plan.conditions.count + best.conditions.count;
        gain -= asks == ASKS_PITCHES ? time_at_stake(pass, whole) : 0;
        if (plan.conditions.count <= MOST_GRANTS &&
            100 * gain >= percent_asked[asks] * (whole.work + whole.delay))
            best = plan;
    }
    return best;
}

/* Leaves out the bundles for which there are no registers, and their conditions. */
static void book_registers(Pass *pass, Widening *plan) {
    uint32_t kept = 0;
    plan->conditions = (MultipleList){0};
    EACH_POINTER (bundle, plan->bundles) {
        Stmt *first = bundle->first->stmt;
        if (!pays(pass, (Cost){.bytes = bundle->width - bundle->first->size,
                               .from = first,
                               .to = bundle->last->stmt})) {
            remark_missed(pass, first, "a wider access would need too many registers", NULL);
            continue;
        }
        plan->bundles.items[kept++] = bundle;
        add_multiples(pass->scratch, &plan->conditions, bundle->conditions);
    }
    plan->bundles.count = kept;
    EACH_POINTER (loop, plan->loops)
        add_multiples(pass->scratch, &plan->conditions, loop->conditions);
}

static void run(Pass *pass) {
    Pieces pieces = {{pass, pass->fast_path && pass->fast_path->may_test}};
    find_pieces(&pieces);
    Widening plan = choose_plan(&pieces);
    EACH_OF (miss, plan.misses)
        remark_missed(pass, miss->at, miss->why, miss->cause);
    book_registers(pass, &plan);
    require_multiples(pass, plan.conditions);
    Table sources = {0};
    EACH_POINTER (bundle, plan.bundles)
        if (begin_rewrite(
                pass, bundle->first->stmt,
                SPELL("%u adjacent accesses become one of %u bytes", bundle->count, bundle->width)))
            merge_bundle(pass, bundle, &sources);
    EACH_POINTER (loop, plan.loops) {
        if (!begin_rewrite(pass, loop->store, SPELL("the loop moves %u bytes a trip", loop->width)))
            break;
        widen_copy_loop(pass, loop);
        if (pass->fast_path)
            pass->fast_path->unseen_gain += loop->saved;
    }
}

const PassInfo widen_accesses_pass = {
    {"widen-accesses", "merge adjacent loads and stores, and widen loops that move bytes", true},
    run,
    .needs_wide_addresses = true};
