#include "opt/overlap/overlap.h"

#include "ir/clone_region.h"
#include "opt/needs/entry.h"
#include "opt/overlap/zones.h"

static bool may_be_global(const Stmt *stmt) {
    return stmt->mnemonic->space <= SPACE_GLOBAL && address_of(stmt);
}

static bool is_coherent_load(const Stmt *stmt) {
    return is_opcode(stmt, OP_LD) && may_be_global(stmt) && !(stmt->mnemonic->modifiers & MOD_NC);
}

typedef struct LoopTraits {
    bool writes, has_fixed_access;
    uint32_t accesses, waits;
    bool must_stay_together; /* its threads may not part at a test */
} LoopTraits;

static bool depends_on_others(const Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    return mnemonic->effects.motion == MOTION_CONVERGENT || mnemonic->effects.order != ORDER_NONE ||
           is_opcode(stmt, OP_CALL) || (mnemonic->modifiers & (MOD_VOLATILE | MOD_RELAXED));
}

/* The loads that are the first behind a store. */
static uint32_t waits_in(const Block *block) {
    uint32_t waits = 0;
    bool is_behind_store = false;
    EACH_IN_BLOCK (stmt, block)
        if (may_be_global(stmt) && (!is_opcode(stmt, OP_LD) || is_coherent_load(stmt))) {
            waits += is_behind_store && is_opcode(stmt, OP_LD);
            is_behind_store = !is_opcode(stmt, OP_LD);
        }
    return waits;
}

static LoopTraits *find_traits(Pass *pass) {
    LoopTraits *traits = NEW_ARRAY(pass->arena, LoopTraits, pass->cfg->loop_count);
    for (uint32_t i = 0; i < pass->cfg->reachable; i++) {
        const Loop *loop = pass->cfg->order[i]->loop;
        if (!loop)
            continue;
        traits[loop->id].waits += waits_in(pass->cfg->order[i]);
        EACH_IN_BLOCK (stmt, pass->cfg->order[i]) {
            LoopTraits *own = &traits[loop->id];
            bool writes = may_be_global(stmt) && !is_opcode(stmt, OP_LD);
            own->writes |= writes;
            own->accesses += writes || is_coherent_load(stmt);
            own->must_stay_together |=
                depends_on_others(stmt) && stmt != pass->cfg->order[i]->terminator;
            own->has_fixed_access =
                own->has_fixed_access ||
                ((is_opcode(stmt, OP_ST) || is_coherent_load(stmt)) && may_be_global(stmt) &&
                 is_fixed_in(pass->ssa, address_sum(scalars_of(pass), stmt), loop));
        }
    }
    return traits;
}

static bool holds_in_memory(LoopTraits traits) {
    return traits.writes && traits.has_fixed_access && traits.accesses > 1;
}

bool may_gain_from_overlap_test(Pass *pass) {
    const Cfg *cfg = pass->cfg;
    uint32_t waits = 0;
    if (pass->module->address_bits != 64 || cfg->irreducible)
        return false;
    for (uint32_t i = 0; i < cfg->reachable; i++)
        waits += waits_in(cfg->order[i]) * (cfg->order[i]->loop ? 2 : 1);
    const LoopTraits *traits = waits < 2 && cfg->loop_count ? find_traits(pass) : NULL;
    for (uint32_t id = 0; traits && id < cfg->loop_count; id++)
        if (holds_in_memory(traits[id]))
            return true;
    return waits >= 2;
}

bool test_overlap_at_entry(Pass *pass) {
    Evaluator evaluator = {&(Survey){pass}};
    const Zoning *zoning = find_zones(evaluator.survey);
    if (!zoning || !test_zones(zoning, &evaluator))
        return false;
    require(pass, evaluator.passes, "what the launch writes is apart from what it reads");
    return true;
}

/* What is left over from an unrolled loop is too short to pay for a test. */
static bool runs_briefly(Pass *pass, const Loop *loop) {
    enum { FEW = 8 };
    Scalars *scalars = scalars_of(pass);
    Course course;
    if (trip_count(scalars, loop))
        return trip_count(scalars, loop) < FEW;
    Interval top = find_course(scalars, loop, &course) ? range_in(scalars, course.top, loop->header)
                                                       : interval_any(64);
    return top.low >= 0 && top.high < FEW;
}

/* The one at `index` among those that might gain, or NULL; `index` is left less their number. */
static const Loop *loop_to_test(Pass *pass, uint32_t *index) {
    const Cfg *cfg = pass->cfg;
    const LoopTraits *traits = find_traits(pass);
    const Stmt *fallback = pass->function->fallback;
    for (uint32_t id = 0; id < cfg->count; id++) {
        const Loop *loop = is_header(&cfg->blocks[id]) ? cfg->blocks[id].loop : NULL;
        if (loop && loop->last == loop->id &&
            (holds_in_memory(traits[loop->id]) || traits[loop->id].waits) &&
            !traits[loop->id].must_stay_together && can_add_preheader(cfg, loop) &&
            (!fallback || loop->header->first->index < fallback->index) &&
            !runs_briefly(pass, loop) && (*index)-- == 0)
            return loop;
    }
    return NULL;
}

uint32_t count_loops_to_test(Pass *pass) {
    uint32_t left = UINT32_MAX;
    if (pass->module->address_bits == 64 && !pass->cfg->irreducible)
        loop_to_test(pass, &left);
    return UINT32_MAX - left;
}

bool test_overlap_before_loop(Pass *pass) {
    FastPath *fast_path = pass->fast_path;
    uint32_t index = fast_path->loops_passed_over;
    const Loop *loop = loop_to_test(pass, &index);
    Survey survey = {pass, loop};
    const Zoning *zoning = loop ? find_zones(&survey) : NULL;
    Label *slow =
        zoning ? clone_region(pass->scratch, pass->ssa, loop_region(pass->scratch, pass->cfg, loop))
               : NULL;
    if (!slow)
        return false;
    Evaluator evaluator = {&survey, add_preheader(pass->cfg, loop)};
    if (!test_zones(zoning, &evaluator))
        return false;
    evaluator.at.guard = negated(evaluator.passes);
    ADD(&evaluator.at, "bra", label_operand(slow));
    PUSH(fast_path->arena, fast_path->slow_loops, slow);
    if (!pass->function->fallback)
        pass->function->fallback = slow->stmt;
    return true;
}

void forget_zones(Pass *pass) {
    pass->fast_path->zones = (Zones){0};
    EACH_INSTR (stmt, pass->function)
        stmt->zone = 0;
}
