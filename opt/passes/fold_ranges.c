/* fold-ranges: comparisons, signs and masks that the ranges decide.
 *
 * That is the fix for a negative index, the sign fix of a division, a repeated bounds check, and
 * the test that compilers put before a 64-bit division. What is plain from the literals alone is
 * left to ptxas, but in a trial, where later rewrites must see through it. */
#include "ir/comparisons.h"
#include "opt/needs/needs.h"
#include "opt/needs/roles.h"

typedef enum Truth { UNDECIDED, NEVER, ALWAYS } Truth;

/* The statement becomes a copy of `result`. */
typedef struct Fold {
    Stmt *stmt;
    Operand result;
} Fold;

typedef struct Folder {
    Pass *pass;
    Scalars *scalars;
    uint8_t *truths; /* by value */
    bool *is_found;  /* by value: a constant that this run has found */
    LIST(Fold) folds;
} Folder;

static Truth truth_if(bool always, bool never) {
    return always ? ALWAYS : never ? NEVER : UNDECIDED;
}

static Truth opposite(Truth truth) {
    return truth_if(truth == NEVER, truth == ALWAYS);
}

static unsigned outcomes_by_branches(Folder *folder, const Stmt *test) {
    const Ssa *ssa = folder->pass->ssa;
    const Operand *in = test->operands;
    unsigned outcomes = ~0U;
    if (!is_plain_register(&in[1]) || !is_plain_register(&in[2]))
        return outcomes;
    for (const Fact *fact = facts_about(folder->scalars, in[1].value); fact; fact = fact->next) {
        if (fact->kind != FACT_COMPARES || !holds_in(fact, block_of(ssa->cfg, test)) ||
            !is_plain_register(fact->other) ||
            strip_copies(ssa, fact->other->value) != strip_copies(ssa, in[2].value))
            continue;
        bool has_same_order =
            (fact->type.kind == CLASS_SIGNED) == (test->mnemonic->type.kind == CLASS_SIGNED);
        if (has_same_order || fact->compare <= CMP_NE)
            outcomes &= outcomes_of(fact->compare);
    }
    return outcomes;
}

static bool is_shown_natural(Pass *pass, const Stmt *stmt, int saved) {
    Needs needs = needs_at(pass, stmt);
    need_range(&needs, &stmt->operands[1], 0, (int64_t)low_mask(stmt->mnemonic->type.bits - 1U));
    return granted(&needs, saved);
}

/* A comparison's sign may be the program's logic, as where -1 means none. An index has a fix. */
static bool is_sign_of_index(Pass *pass, const Stmt *test) {
    Compare compare = test->mnemonic->compare;
    int64_t edge;
    return test->mnemonic->type.kind == CLASS_SIGNED && compare > CMP_NE &&
           constant_of(pass->ssa, &test->operands[2], test->mnemonic->type.bits, &edge) &&
           edge == (compare == CMP_LT || compare == CMP_GE ? 0 : -1) &&
           is_plain_register(&test->operands[1]) && !roles_of(pass)[test->operands[1].value].depth;
}

static Truth decide_comparison(Folder *folder, const Stmt *test) {
    Pass *pass = folder->pass;
    Compare compare = test->mnemonic->compare;
    unsigned possible =
        outcomes_by_ranges(folder->scalars, test) & outcomes_by_branches(folder, test);
    Truth truth = truth_if(!(possible & ~outcomes_of(compare)), !(possible & outcomes_of(compare)));
    if (truth || !pass->fast_path || !is_sign_of_index(pass, test) ||
        !is_shown_natural(pass, test, 3))
        return truth;
    return truth_if(compare >= CMP_GT, true);
}

static Truth truth_of(const Folder *folder, const Operand *predicate) {
    Operand plain = *predicate;
    plain.flags &= ~NEGATED;
    int64_t constant;
    Truth truth = is_plain_register(&plain) ? folder->truths[plain.value] : UNDECIDED;
    if (!truth && folder->pass->fast_path && constant_of(folder->pass->ssa, &plain, 1, &constant))
        truth = truth_if(constant, true);
    return predicate->flags & NEGATED ? opposite(truth) : truth;
}

static void plan(Folder *folder, Stmt *stmt, Operand result) {
    PUSH(folder->pass->scratch, folder->folds, (Fold){stmt, bare(result)});
}

static void plan_truth(Folder *folder, Stmt *stmt, Truth truth) {
    folder->truths[stmt->operands->value] = truth;
    if (truth)
        plan(folder, stmt, integer_operand(truth == ALWAYS));
}

static void fold_logic(Folder *folder, Stmt *stmt) {
    const Operand *in = stmt->operands;
    if (MATCH(folder->pass->ssa, stmt, OP_NOT, ANYTHING)) {
        plan_truth(folder, stmt, opposite(truth_of(folder, &in[1])));
        return;
    }
    Truth deciding = is_opcode(stmt, OP_AND) ? NEVER : is_opcode(stmt, OP_OR) ? ALWAYS : UNDECIDED;
    if (!deciding || stmt->count != 3)
        return;
    Truth a = truth_of(folder, &in[1]);
    Truth b = truth_of(folder, &in[2]);
    const Operand *rest = &in[a ? 2 : 1];
    if (a == deciding || b == deciding || (a && b))
        plan_truth(folder, stmt, a == deciding ? a : b);
    else if ((a || b) && !(rest->flags & NEGATED))
        plan(folder, stmt, *rest);
}

/* Whether it gives 0 for any input without a sign bit. */
static bool takes_sign(const Ssa *ssa, const Stmt *stmt) {
    unsigned bits = stmt->mnemonic->type.bits;
    int64_t constant;
    return stmt->operands[2].kind == OPERAND_INTEGER &&
           (MATCH(ssa, stmt, OP_SHR, ANYTHING, CONSTANT(&constant))
                ? constant == bits - 1
                : MATCH(ssa, stmt, OP_AND, ANYTHING, CONSTANT(&constant)) &&
                      constant == interval_any(bits).low);
}

/* The input that the result equals, or 0. */
static uint32_t input_passed_on(Folder *folder, const Stmt *stmt) {
    Type type = stmt->mnemonic->type;
    Opcode opcode = stmt->mnemonic->opcode;
    Interval in[2];
    if (!is_integer_op(stmt, opcode, 3, opcode == OP_MUL ? MOD_LO : 0))
        return 0;
    for (uint32_t i = 0; i < 2; i++) {
        bool is_count = i && (opcode == OP_SHL || opcode == OP_SHR);
        Type read = is_count ? (Type){CLASS_UNSIGNED, 32} : type;
        in[i] =
            interval_as(range_at(folder->scalars, &stmt->operands[i + 1], stmt, read.bits), read);
    }
    for (uint32_t i = 0; i < 2; i++) {
        Interval kept = in[i];
        Interval other = in[1 - i];
        bool are_ordered = type.kind == CLASS_SIGNED || (kept.low >= 0 && other.low >= 0);
        bool commutes = opcode == OP_ADD || opcode == OP_OR || opcode == OP_XOR;
        bool shifts = opcode == OP_SUB || opcode == OP_SHL || opcode == OP_SHR;
        uint64_t survivors =
            interval_bits(kept, type.bits).zeros | interval_bits(other, type.bits).ones;
        if (((commutes || (shifts && !i)) && intervals_equal(other, interval_of(0))) ||
            ((opcode == OP_MUL || (opcode == OP_DIV && !i)) &&
             intervals_equal(other, interval_of(1))) ||
            (opcode == OP_AND && survivors == low_mask(type.bits)) ||
            (opcode == OP_MIN && are_ordered && kept.high <= other.low) ||
            (opcode == OP_MAX && are_ordered && kept.low >= other.high))
            return i + 1;
    }
    return 0;
}

/* In a trial, facts may decide a mask or a clamp, and an earlier round may have left constants. */
static bool may_fold(const Folder *folder, const Stmt *stmt) {
    const Pass *pass = folder->pass;
    Opcode opcode = stmt->mnemonic->opcode;
    if (pass->fast_path &&
        (opcode == OP_MIN || opcode == OP_MAX ||
         (stmt->mnemonic->type.bits == 64 && (opcode == OP_AND || opcode == OP_SHR))))
        return true;
    for (const Operand *in = stmt->operands + 1; in < stmt->operands + stmt->count; in++) {
        int64_t constant;
        if (in->kind == OPERAND_REGISTER &&
            (folder->is_found[in->value] ||
             (pass->fast_path && constant_of(pass->ssa, in, in->reg->type.bits, &constant))))
            return true;
    }
    return false;
}

static void fold_integer(Folder *folder, Stmt *stmt) {
    Pass *pass = folder->pass;
    bool is_sign = stmt->count == 3 && takes_sign(pass->ssa, stmt);
    if (!is_sign && !may_fold(folder, stmt))
        return;
    Interval range = own_range(folder->scalars, stmt->operands->value);
    if (range.stride && is_sign && is_shown_natural(pass, stmt, 3))
        range = interval_of(0);
    uint32_t kept = range.stride ? input_passed_on(folder, stmt) : 0;
    folder->is_found[stmt->operands->value] = !range.stride;
    if (!range.stride)
        plan(folder, stmt,
             integer_operand(sign_extend((uint64_t)range.low, stmt->operands->reg->type.bits)));
    else if (kept && is_plain_register(&stmt->operands[kept]))
        plan(folder, stmt, stmt->operands[kept]);
}

static void fold_statement(Folder *folder, Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    const Operand *in = stmt->operands;
    Truth choice =
        is_opcode(stmt, OP_SELP) && stmt->count == 4 ? truth_of(folder, &in[3]) : UNDECIDED;
    if (choice) {
        const Operand *chosen = &in[choice == ALWAYS ? 1 : 2];
        folder->is_found[in->value] = chosen->kind == OPERAND_INTEGER;
        plan(folder, stmt, *chosen);
    } else if (mnemonic->type.kind == CLASS_PREDICATE) {
        fold_logic(folder, stmt);
    } else if (integer_comparison(folder->pass->ssa, in->value) == stmt) {
        plan_truth(folder, stmt, decide_comparison(folder, stmt));
    } else if (type_is_integer(mnemonic->type) && type_is_integer(in->reg->type) &&
               in->reg->type.bits >= 16 && in->reg->type.bits <= 64) {
        fold_integer(folder, stmt);
    }
}

static void run(Pass *pass) {
    Folder folder = {pass, scalars_of(pass), NEW_ARRAY(pass->scratch, uint8_t, pass->ssa->count),
                     NEW_ARRAY(pass->scratch, bool, pass->ssa->count)};
    for (uint32_t i = 0; i < pass->cfg->reachable; i++)
        EACH_IN_BLOCK (stmt, pass->cfg->preorder[i])
            if (stmt->mnemonic->effects.motion == MOTION_PURE && !is_opcode(stmt, OP_MOV) &&
                is_open_to_rewrite(stmt))
                fold_statement(&folder, stmt);
    EACH_OF (fold, folder.folds) {
        Stmt *stmt = fold->stmt;
        Type type = is_opcode(stmt, OP_SELP) ? stmt->mnemonic->type : stmt->operands->reg->type;
        type.kind = type_is_integer(type) ? CLASS_BITS : type.kind;
        if (begin_rewrite(pass, stmt, "the ranges decide this"))
            REPLACE(pass->function, stmt, SPELL("mov.%s", type_name(type)), bare(stmt->operands[0]),
                    fold->result);
    }
}

const PassInfo fold_ranges_pass = {
    {"fold-ranges", "fold comparisons, sign fixes and masks that the ranges decide", true}, run};
