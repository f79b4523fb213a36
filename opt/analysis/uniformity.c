#include "opt/analysis/uniformity.h"

enum { MOST_SWEEPS = 16, FARTHEST_BRANCH = 64 };

typedef struct Solver {
    const Pass *pass;
    bool *varies;        /* by value */
    bool *exits_diverge; /* by loop: its threads may leave in different iterations */
} Solver;

static bool branch_diverges(const Solver *solver, const Block *block) {
    const Stmt *branch = block->terminator;
    if (!branch || block->succ_count < 2 || (branch->mnemonic->modifiers & MOD_UNI))
        return false;
    EACH_OPERAND (operand, branch)
        if (solver->varies[operand->value])
            return true;
    return false;
}

static bool varies_in(const Solver *solver, ValueId id, const Block *block) {
    const Loop *loop = solver->pass->cfg->blocks[value_of(solver->pass, id)->block].loop;
    for (; loop && !loop_contains(loop, block); loop = loop->parent)
        if (solver->exits_diverge[loop->id])
            return true;
    return solver->varies[id];
}

/* Threads that took different ways to a phi get different inputs; a loop's header is no such join.
 */
static bool joins_divergent_paths(const Solver *solver, const Block *block) {
    if (block->loop && block->loop->header == block && block->loop->latch && block->pred_count == 2)
        return false;
    for (uint32_t i = 0; i < block->pred_count; i++) {
        const Block *at = block->preds[i];
        for (int steps = 0; at && at != block->dominator->dominator; at = at->dominator)
            if (steps++ == FARTHEST_BRANCH || branch_diverges(solver, at))
                return true;
    }
    return false;
}

static bool evaluate(const Solver *solver, const Value *value) {
    const Block *block = &solver->pass->cfg->blocks[value->block];
    for (uint32_t i = 0; i < value->input_count; i++)
        if (varies_in(solver, value->inputs[i], block))
            return true;
    if (!value->def)
        return value->kind == VALUE_ARGUMENT ||
               (value->input_count && joins_divergent_paths(solver, block));
    const Mnemonic *mnemonic = value->def->mnemonic;
    bool same_memory = mnemonic->space == SPACE_GLOBAL || mnemonic->space == SPACE_CONST ||
                       mnemonic->space == SPACE_SHARED ||
                       (mnemonic->space == SPACE_PARAM && solver->pass->function->is_kernel);
    if (mnemonic->effects.motion != MOTION_PURE && !(mnemonic->opcode == OP_LD && same_memory))
        return true;
    EACH_OPERAND (operand, value->def) {
        if ((operand->flags & IS_READ) &&
            varies_in(solver, value_read(solver->pass->ssa, operand), block))
            return true;
        if (operand->kind == OPERAND_SPECIAL && !operand->special->uniform)
            return true;
        if (operand->kind == OPERAND_SYMBOL && operand->symbol->space == SPACE_PARAM &&
            operand->symbol->role == ROLE_BODY)
            return true;
    }
    return false;
}

static bool sweep(Solver *solver) {
    const Pass *pass = solver->pass;
    bool changed = false;
    for (ValueId id = 1; id < pass->ssa->count; id++)
        if (!solver->varies[id] && evaluate(solver, value_of(pass, id)))
            changed = solver->varies[id] = true;
    for (uint32_t i = 0; i < pass->cfg->reachable; i++) {
        const Block *block = pass->cfg->order[i];
        for (uint32_t s = 0; block->loop && s < block->succ_count && branch_diverges(solver, block);
             s++)
            for (const Loop *loop = block->loop; loop && !loop_contains(loop, block->succs[s]);
                 loop = loop->parent)
                solver->exits_diverge[loop->id] = true;
    }
    return changed;
}

bool varies_by_thread(Pass *pass, const Operand *operand) {
    if (!pass->analyses.varies) {
        Solver solver = {pass, NEW_ARRAY(pass->arena, bool, pass->ssa->count),
                         NEW_ARRAY(pass->arena, bool, pass->cfg->loop_count)};
        for (int count = 0; count < MOST_SWEEPS && sweep(&solver);)
            count++;
        pass->analyses.varies = solver.varies;
    }
    if (operand->kind == OPERAND_SPECIAL)
        return !operand->special->uniform;
    return operand->kind == OPERAND_REGISTER && pass->analyses.varies[operand->value];
}
