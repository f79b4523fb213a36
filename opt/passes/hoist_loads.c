/* hoist-loads: loads rise above the stores of their block, and so are in flight together.
 *
 * ptxas does that for `.nc` loads, and past stores through the same register. It cannot know what a
 * promise or a test says of the rest. A thread waits once for each run of loads, so a run moves
 * only if all of it can join the one before. */
#include "opt/cost.h"
#include "opt/passes/reuse_loads/events.h"
#include "opt/passes/reuse_loads/recompute.h"

typedef struct Rise {
    Stmt *load, *above;
} Rise;

typedef struct Hoister {
    Reuse reuse;
    LIST(Rise) rises;
} Hoister;

static bool is_load(const Event *event) {
    return is_opcode(event->stmt, OP_LD) && !event->is_barrier;
}

static bool is_coherent(const Event *load) {
    return !(load->stmt->mnemonic->modifiers & MOD_NC);
}

static bool can_be_renamed(const Stmt *load) {
    Operands results = data_of(load);
    EACH_OF (result, results)
        if (result->reg->pinned || result->reg->type.bits < 16 || result->reg->type.bits > 64)
            return false;
    return !load->guarded;
}

/* Returns why not, or NULL. */
static const char *obstacle(const Reuse *reuse, const Event *load, const Event *top,
                            const Stmt **cause) {
    if (!load->is_plain || !can_be_renamed(load->stmt))
        return "a load that is guarded, generic or has a cache operator stays behind the store";
    if (load - top > FARTHEST_SCAN)
        return "too many accesses lie between this load and the earlier ones";
    for (const Event *other = top; other < load; other++)
        if (may_write(reuse, other, load)) {
            *cause = other->stmt;
            return "the load waits behind a store that may write its bytes";
        }
    return can_compute_at(reuse->pass, address_of(load->stmt), (Earlier){.stmt = top->stmt})
               ? NULL
               : "the load's address is not known before the store";
}

static bool needs_help(const Event *load, const Event *top) {
    for (const Event *other = top; other < load; other++)
        if (!is_load(other) && (!other->is_plain || other->address.terms != load->address.terms))
            return true;
    return false;
}

/* Whether the loads in [first, end) come to stand above `top`, by this pass or by ptxas. */
static bool raise_run(Hoister *hoister, const Event *top, const Event *first, const Event *end) {
    Pass *pass = hoister->reuse.pass;
    uint32_t bytes = 0;
    bool is_needed = false;
    for (const Event *load = first; load < end; load++) {
        const Stmt *cause = top->stmt;
        const char *why = is_coherent(load) ? obstacle(&hoister->reuse, load, top, &cause) : NULL;
        if (why) {
            remark_missed(pass, load->stmt, why, cause);
            return false;
        }
        is_needed |= is_coherent(load) && needs_help(load, top);
        bytes += is_coherent(load) ? (access_size(load->stmt) + 3) & ~3U : 0;
    }
    if (!is_needed)
        return true;
    Cost cost = {.bytes = bytes, .from = top->stmt, .to = end[-1].stmt, .must_keep_warps = true};
    if (!pays(pass, cost)) {
        remark_missed(pass, first->stmt, "too few registers are free to load this sooner", NULL);
        return false;
    }
    for (const Event *load = first; load < end; load++)
        if (is_coherent(load))
            PUSH(pass->scratch, hoister->rises, (Rise){load->stmt, top->stmt});
    return true;
}

/* A call may end the thread. */
static void plan_block(Hoister *hoister, const Event *event, const Event *end) {
    const Event *top = NULL; /* the first store since the latest load that stays */
    while (event < end) {
        const Event *first = event;
        while (event < end && is_load(event))
            event++;
        if (event == first) {
            bool is_boundary = event->is_barrier || is_opcode(event->stmt, OP_CALL);
            top = is_boundary ? NULL : top || !event->writes.origins ? top : event;
            event++;
        } else if (top && !raise_run(hoister, top, first, event)) {
            top = NULL;
        }
    }
}

static void rise(Pass *pass, Rise rise) {
    Stmt *load = rise.load;
    Builder above = builder_before(pass->function, rise.above);
    Builder below = builder_after(pass->function, load);
    Operand *operands = arena_copy(pass->scratch, load->operands, load->count * sizeof *operands);
    for (Operand *operand = operands; operand < operands + load->count; operand++)
        if (operand->flags & IS_WRITTEN) {
            Operand held = fresh_register(pass->function, operand->reg->type.bits);
            ADD(&below, SPELL("mov.b%u", held.reg->type.bits), bare(*operand), held);
            operand->reg = held.reg;
        } else {
            *operand = compute_at(pass, &above, *operand, (Earlier){.stmt = rise.above});
        }
    replace_instruction(pass->function, load, load->mnemonic->text, operands, load->count);
    move_instruction(&above, load);
}

/* Under same-or-disjoint a trial comes first, since it tests pointers for the loads that wait. */
static bool knows_more_than_ptxas(Pass *pass) {
    if (is_same_or_disjoint(pass))
        return record_of(pass->optimizer, pass->function)->was_tried ||
               !is_in_pipeline(pass->optimizer->settings, fast_paths_index);
    return (pass->fast_path && pass->fast_path->zones.count) ||
           promises_part_pointers(&pass->optimizer->settings->promises, pass->function);
}

static bool has_load_behind_store(const Reuse *reuse) {
    const Stmt *store = NULL;
    EACH_OF (event, reuse->events) {
        if (event->is_plain && is_load(event) && is_coherent(event) && store &&
            store->block == event->stmt->block)
            return true;
        store = is_load(event) ? store : event->stmt;
    }
    return false;
}

static void run(Pass *pass) {
    Hoister hoister = {{pass}};
    Reuse *reuse = &hoister.reuse;
    if (!knows_more_than_ptxas(pass) || !list_events(reuse) || !has_load_behind_store(reuse))
        return;
    sort_accesses(reuse);
    find_footprints(reuse);
    for (uint32_t id = 0; id < pass->cfg->count; id++)
        plan_block(&hoister, reuse->events.items + reuse->first[id],
                   reuse->events.items + reuse->first[id + 1]);
    EACH_OF (each, hoister.rises)
        if (begin_rewrite(pass, each->load, "the load is made before the stores above it"))
            rise(pass, *each);
}

const PassInfo hoist_loads_pass = {
    {"hoist-loads", "move loads above the stores that cannot write their bytes", true},
    run,
    .needs_wide_addresses = true,
    .needs_origins = true};
