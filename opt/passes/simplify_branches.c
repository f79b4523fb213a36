/* simplify-branches: fewer jumps, and no unreachable code.
 *
 * No instruction is copied, merged or moved, and labels stay, since debug sections may name them.
 * Back edges keep their shape, which is what ptxas goes by when it unrolls. */
#include "ir/dominators.h"
#include "opt/pass.h"

typedef struct Shape {
    Label *destination; /* where its lone jump finally leads, if it is nothing but a jump */
    uint32_t next_code; /* the first block from this one on that is not empty */
} Shape;

typedef struct Shapes {
    Shape *of;              /* by block */
    Block **postdominators; /* made when first needed */
} Shapes;

static bool holds_only(const Block *block, const Stmt *one, const Stmt *other) {
    for (const Stmt *stmt = block->first;; stmt = stmt->next) {
        if (stmt != one && stmt != other && (stmt->kind == STMT_INSTR || stmt->kind == STMT_PRAGMA))
            return false;
        if (stmt == block->last)
            return true;
    }
}

static bool is_lone_jump(const Block *block) {
    const Stmt *jump = block->terminator;
    return jump && is_opcode(jump, OP_BRA) && !jump->guarded && holds_only(block, jump, NULL);
}

static bool has_convergent_code(const Pass *pass) {
    EACH_INSTR (stmt, pass->function)
        if (stmt->mnemonic->effects.motion == MOTION_CONVERGENT)
            return true;
    return false;
}

static Shape *find_shapes(Pass *pass) {
    const Cfg *cfg = pass->cfg;
    Shape *shapes = NEW_ARRAY(pass->scratch, Shape, cfg->count + 1);
    shapes[cfg->count].next_code = cfg->count;
    for (uint32_t id = cfg->count; id-- > 0;)
        shapes[id].next_code =
            holds_only(&cfg->blocks[id], NULL, NULL) ? shapes[id + 1].next_code : id;
    int converges = -1;
    for (uint32_t i = cfg->reachable; i-- > 0;) {
        const Block *block = cfg->order[i];
        if (!is_lone_jump(block) || block->succs[0]->order <= block->order || is_header(block))
            continue;
        /* Threads may meet again at a join, and an instruction further on may count on that. */
        if (block->pred_count > 1 &&
            (converges < 0 ? (converges = has_convergent_code(pass)) : converges))
            continue;
        Label *further = shapes[block->succs[0]->id].destination;
        shapes[block->id].destination = further ? further : block->terminator->operands[0].label;
    }
    return shapes;
}

/* Old versions of ptxas need the `exit` that compilers put after a `trap`. */
static bool follows_trap(const Pass *pass, const Block *block) {
    const Stmt *before = pass->cfg->blocks[block->id - 1].terminator;
    return before && is_opcode(before, OP_TRAP) && block->terminator && block->leaves &&
           holds_only(block, block->terminator, NULL);
}

static void remove_unreachable(Pass *pass, const Block *block) {
    const Stmt *first = instr_in_block(block->first, block);
    if (!first || follows_trap(pass, block) ||
        !begin_rewrite(pass, first, "removed unreachable code"))
        return;
    for (Stmt *stmt = block->first; stmt != block->last->next; stmt = stmt->next)
        if (stmt->kind == STMT_INSTR || stmt->kind == STMT_PRAGMA)
            remove_statement(pass->function, stmt);
}

static bool fold_constant_guard(Pass *pass, Stmt *branch) {
    int64_t value;
    if (!branch->guarded)
        return false;
    Operand guard = *guard_of(branch);
    bool is_negated = guard.flags & NEGATED;
    guard.flags &= ~NEGATED;
    if (!constant_of(pass->ssa, &guard, 1, &value) ||
        !begin_rewrite(pass, branch, "the branch's guard is a constant"))
        return false;
    if ((value != 0) != is_negated)
        set_guard_of(pass->function, branch, NULL);
    else
        remove_statement(pass->function, branch);
    return true;
}

/* ptxas lays out first the way that falls through. So inverting swaps the two ways, which lengthens
 * the SASS as often as it shortens it, unless the one leads to the other. */
static bool keeps_layout(Pass *pass, const Block *block, const Block *target, Shapes *shapes) {
    if (!shapes->postdominators)
        shapes->postdominators = cfg_postdominators(pass->scratch, pass->cfg);
    return shapes->postdominators[block->id] == target;
}

/* `@p bra A; bra B; A:` becomes `@!p bra B; A:`. */
static bool branch_over_jump(Pass *pass, const Block *block, Shapes *shapes) {
    Stmt *branch = block->terminator;
    const Block *next = block + 1;
    if (!branch->guarded || next->id + 1 >= pass->cfg->count || !is_lone_jump(next) ||
        next->pred_count != 1 || target_of(pass->cfg, branch)->id <= next->id ||
        shapes->of[next->id + 1].next_code !=
            shapes->of[target_of(pass->cfg, branch)->id].next_code)
        return false;
    Label *label = next->terminator->operands[0].label;
    if (next->succs[0]->order <= next->order) {
        remark_missed(pass, branch,
                      "the jump is a loop's back edge, whose shape ptxas needs for unrolling",
                      next->terminator);
        return false;
    }
    if (!pass->optimizer->settings->passes_were_named &&
        !keeps_layout(pass, block, next->succs[0], shapes)) {
        remark_missed(pass, branch,
                      "inverting it would only swap the order of its two ways in the SASS",
                      next->terminator);
        return false;
    }
    if (!can_jump_to(pass->function, label, branch) ||
        !begin_rewrite(pass, branch, "inverted a branch over a jump"))
        return false;
    Operand guard = negated(*guard_of(branch));
    /* .uni was a promise about another guard and target. */
    REPLACE(pass->function, branch, "bra", label_operand(label));
    set_guard_of(pass->function, branch, &guard);
    remove_statement(pass->function, next->terminator);
    return true;
}

/* Whether the block only computes the guard of its branch. */
static bool only_decides(const Pass *pass, const Block *block) {
    const Operand *guard = guard_of(block->terminator);
    const Stmt *test = guard ? definition_of(pass->ssa, guard->value) : NULL;
    if (test && (!is_removable(test) || value_of(pass->ssa, guard->value)->use_count > 1))
        test = NULL;
    return holds_only(block, block->terminator, test);
}

/* Backwards, so that a chain of tests that only skip each other goes in one round. */
static void remove_idle_jumps(Pass *pass) {
    uint32_t next_code = pass->cfg->count;
    for (uint32_t id = pass->cfg->count; id-- > 0;) {
        const Block *block = &pass->cfg->blocks[id];
        Stmt *branch = block->terminator;
        bool is_idle = holds_only(block, NULL, NULL);
        if (branch && is_opcode(branch, OP_BRA) && is_reachable(block) &&
            target_of(pass->cfg, branch)->id > id &&
            target_of(pass->cfg, branch)->id <= next_code &&
            begin_rewrite(pass, branch, "removed a jump to the next block")) {
            is_idle = only_decides(pass, block);
            remove_statement(pass->function, branch);
        }
        next_code = is_idle ? next_code : id;
    }
}

static void simplify(Pass *pass, const Block *block, Shapes *shapes) {
    Stmt *branch = block->terminator;
    if (!branch || !is_opcode(branch, OP_BRA) || fold_constant_guard(pass, branch))
        return;
    const Block *target = target_of(pass->cfg, branch);
    if (branch_over_jump(pass, block, shapes))
        return;
    Label *destination = shapes->of[target->id].destination;
    if (destination && !can_jump_to(pass->function, destination, branch))
        remark_missed(pass, branch, "the final target's label is not visible here",
                      target->terminator);
    else if (destination && begin_rewrite(pass, branch, "threaded a jump to a jump"))
        set_operand(pass->function, branch, branch->operands, label_operand(destination));
}

static void run(Pass *pass) {
    for (uint32_t id = 0; id < pass->cfg->count; id++)
        if (!is_reachable(&pass->cfg->blocks[id]))
            remove_unreachable(pass, &pass->cfg->blocks[id]);
    remove_idle_jumps(pass);
    Shapes shapes = {find_shapes(pass)};
    for (uint32_t id = 0; id < pass->cfg->count; id++)
        if (is_reachable(&pass->cfg->blocks[id]))
            simplify(pass, &pass->cfg->blocks[id], &shapes);
}

const PassInfo simplify_branches_pass = {
    {"simplify-branches", "invert branches over jumps, thread jumps, drop unreachable code", true},
    run};
