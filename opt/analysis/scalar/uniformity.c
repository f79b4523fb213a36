#include "opt/analysis/scalar/uniformity.h"

static Spread least(Spread a, Spread b) {
    return a < b ? a : b;
}

static Spread spread_in(const Scalars *scalars, ValueId id, const Block *block) {
    const Loop *loop =
        scalars->spreads[id] == SAME_FOR_WARP ? home_of(scalars->ssa, id)->loop : NULL;
    for (; loop && !loop_contains(loop, block); loop = loop->parent)
        if (scalars->exits_diverge[loop->id])
            return DIFFERS_BY_THREAD;
    return scalars->spreads[id];
}

static Spread spread_of_operand(const Scalars *scalars, const Operand *operand,
                                const Block *block) {
    if (operand->flags & IS_READ)
        return spread_in(scalars, value_read(scalars->ssa, operand), block);
    if (operand->kind == OPERAND_SPECIAL)
        return operand->special->spread;
    if (operand->kind != OPERAND_SYMBOL)
        return operand->kind == OPERAND_UNKNOWN ? DIFFERS_BY_THREAD : SAME_FOR_LAUNCH;
    const Symbol *symbol = operand->symbol;
    if (symbol->space == SPACE_PARAM && symbol->role == ROLE_BODY)
        return DIFFERS_BY_THREAD;
    /* A frame lies where the calls have put it, and shared memory where its block is in a cluster.
     */
    bool is_fixed = symbol->space == SPACE_PARAM
                        ? scalars->ssa->cfg->function->is_kernel
                        : symbol->space != SPACE_LOCAL && symbol->space != SPACE_SHARED;
    return is_fixed ? SAME_FOR_LAUNCH : SAME_FOR_WARP;
}

static bool branch_diverges(const Scalars *scalars, const Block *block) {
    const Stmt *branch = block->terminator;
    if (!branch || block->succ_count < 2 || (branch->mnemonic->modifiers & MOD_UNI))
        return false;
    EACH_OPERAND (operand, branch)
        if (spread_of_operand(scalars, operand, block) == DIFFERS_BY_THREAD)
            return true;
    return false;
}

/* Whether threads may part on the way from `top`, which dominates the block. */
static bool paths_diverge(const Scalars *scalars, const Block *top, const Block *block) {
    const Block *found[FARTHEST_SCAN] = {block};
    for (uint32_t next = 0, count = 1; next < count; next++)
        for (uint32_t i = 0; found[next] != top && i < found[next]->pred_count; i++) {
            const Block *from = found[next]->preds[i];
            uint32_t at = 0;
            while (at < count && found[at] != from)
                at++;
            if (at == FARTHEST_SCAN || branch_diverges(scalars, from))
                return true;
            found[at] = from;
            count += at == count;
        }
    return false;
}

/* Threads that took different ways to a phi get different inputs. A loop's header is no such join.
 */
static bool joins_divergent_paths(const Scalars *scalars, const Block *block) {
    return !(is_header(block) && block->loop->latch && block->pred_count == 2) &&
           paths_diverge(scalars, block->dominator, block);
}

/* Even a uniform exit parts the threads, if only some of them come to it. */
static bool exit_diverges(const Scalars *scalars, const Loop *loop, const Block *block) {
    bool all_come = block->loop == loop && loop->latch && dominates(block, loop->latch);
    return branch_diverges(scalars, block) ||
           (!all_come && paths_diverge(scalars, loop->header, block));
}

/* Where all its operands are the same for the launch. */
static Spread spread_of_instruction(const Function *function, const Mnemonic *mnemonic) {
    Space space = mnemonic->space;
    if (mnemonic->effects.motion == MOTION_PURE)
        return space > SPACE_GLOBAL && space != SPACE_CONST ? SAME_FOR_WARP : SAME_FOR_LAUNCH;
    if (mnemonic->opcode != OP_LD)
        return DIFFERS_BY_THREAD;
    if (space == SPACE_CONST || (space == SPACE_PARAM && function->is_kernel))
        return SAME_FOR_LAUNCH;
    return space == SPACE_GLOBAL || space == SPACE_SHARED ? SAME_FOR_WARP : DIFFERS_BY_THREAD;
}

static Spread evaluate(const Scalars *scalars, ValueId id) {
    const Value *value = value_of(scalars->ssa, id);
    const Block *block = home_of(scalars->ssa, id);
    if (value->kind == VALUE_ARGUMENT || value->reg->pinned ||
        (value->kind == VALUE_PHI && value->input_count && joins_divergent_paths(scalars, block)))
        return DIFFERS_BY_THREAD;
    Spread spread = value->def
                        ? spread_of_instruction(scalars->ssa->cfg->function, value->def->mnemonic)
                        : SAME_FOR_WARP;
    for (uint32_t i = 0; i < value->input_count; i++)
        spread = least(spread, spread_in(scalars, value->inputs[i], block));
    if (value->def)
        EACH_OPERAND (operand, value->def)
            spread = least(spread, spread_of_operand(scalars, operand, block));
    return spread;
}

static bool sweep(Scalars *scalars) {
    const Cfg *cfg = scalars->ssa->cfg;
    bool changed = false;
    for (ValueId id = 1; id < scalars->ssa->count; id++) {
        Spread spread = least(scalars->spreads[id], evaluate(scalars, id));
        changed |= spread != scalars->spreads[id];
        scalars->spreads[id] = spread;
    }
    for (uint32_t i = 0; i < cfg->reachable; i++) {
        const Block *block = cfg->order[i];
        for (uint32_t s = 0; s < block->succ_count; s++)
            for (const Loop *loop = block->loop; loop && !loop_contains(loop, block->succs[s]);
                 loop = loop->parent)
                if (exit_diverges(scalars, loop, block))
                    scalars->exits_diverge[loop->id] = true;
    }
    return changed;
}

/* Starts from the hope that all is the same. A sweep that changes no value finds no new exit. */
static void solve(Scalars *scalars) {
    uint32_t count = scalars->ssa->count;
    scalars->spreads = NEW_ARRAY(scalars->arena, Spread, count);
    scalars->exits_diverge = NEW_ARRAY(scalars->arena, bool, scalars->ssa->cfg->loop_count);
    for (ValueId id = 1; id < count; id++)
        scalars->spreads[id] = SAME_FOR_LAUNCH;
    for (int sweeps = 0; sweeps < MOST_SWEEPS; sweeps++)
        if (!sweep(scalars))
            return;
    scalars->spreads = NEW_ARRAY(scalars->arena, Spread, count);
}

Spread spread_at(Scalars *scalars, const Operand *operand, const Stmt *at) {
    if (!scalars->spreads)
        solve(scalars);
    return spread_of_operand(scalars, operand, block_of(scalars->ssa->cfg, at));
}
