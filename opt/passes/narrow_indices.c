/* narrow-indices: 64-bit arithmetic in 32 bits, where the numbers fit.
 *
 * Each instruction is rewritten by itself: it takes the low halves of its inputs, and its result is
 * widened again. ptxas holds the halves in separate registers, so neither step costs anything, and
 * a high half that nothing reads is never made. */
#include "opt/needs/needs.h"
#include "opt/needs/roles.h"

typedef enum Form {
    AS_IT_IS,
    ALL_NARROW,     /* the inputs and the result */
    NARROW_FACTORS, /* a `.wide` product */
} Form;

typedef struct Narrowing {
    Stmt *stmt;
    Form form;
    bool is_signed;
} Narrowing;

static bool is_within(Interval range, int64_t low, int64_t high) {
    return range.low >= low && range.high <= high;
}

static bool inputs_lie_within(Pass *pass, const Stmt *stmt, int64_t low, int64_t high) {
    for (uint32_t i = 1; i < 3; i++)
        if (!is_within(range_at(scalars_of(pass), &stmt->operands[i], stmt, 64), low, high))
            return false;
    return true;
}

/* A factor that has a sign and 32 bits, such as a loaded index, needs the other to be like it. */
static bool choose_for_inputs(Pass *pass, Narrowing *narrowing, int saved) {
    const Stmt *stmt = narrowing->stmt;
    narrowing->is_signed = inputs_lie_within(pass, stmt, INT32_MIN, INT32_MAX) &&
                           !inputs_lie_within(pass, stmt, 0, UINT32_MAX);
    if (narrowing->is_signed || inputs_lie_within(pass, stmt, 0, UINT32_MAX))
        return true;
    bool is_small[2];
    for (uint32_t i = 0; i < 2; i++) {
        Interval range = range_at(scalars_of(pass), &stmt->operands[i + 1], stmt, 64);
        is_small[i] = is_within(range, INT32_MIN, INT32_MAX);
        narrowing->is_signed |= is_small[i] && range.low < 0;
    }
    Needs needs = needs_at(pass, stmt);
    for (uint32_t i = 0; i < 2; i++)
        if (!is_small[i])
            need_range(&needs, &stmt->operands[i + 1], 0,
                       narrowing->is_signed ? INT32_MAX : UINT32_MAX);
    return saved && granted(&needs, saved);
}

/* An end that a loop's counter is compared with is a size. Any other number may be a key. */
static bool ends_loop(Pass *pass, const Stmt *test) {
    const Block *block = block_of(pass->cfg, test);
    const Stmt *branch = block->terminator;
    return block->loop && (block->loop->latch == block || block->loop->exiting == block) &&
           branch && branch->guarded && guard_of(branch)->value == test->operands->value;
}

static bool has_narrow_result(Pass *pass, const Stmt *stmt) {
    return is_within(result_range(pass, stmt), 0, UINT32_MAX);
}

static Form choose_form(Pass *pass, Narrowing *narrowing) {
    const Stmt *stmt = narrowing->stmt;
    int64_t count;
    bool is_index = roles_of(pass)[stmt->operands->value].is_in_address;
    if (roles_of(pass)[stmt->operands->value].is_address)
        return is_opcode(stmt, OP_MAD) && choose_for_inputs(pass, narrowing, 3) ? NARROW_FACTORS
                                                                                : AS_IT_IS;
    switch (stmt->mnemonic->opcode) {
    case OP_MUL:
    case OP_MAD:
        if (has_narrow_result(pass, stmt))
            return ALL_NARROW;
        return choose_for_inputs(pass, narrowing, is_index || stmt->block == 0 ? 3 : 0)
                   ? NARROW_FACTORS
                   : AS_IT_IS;
    case OP_SHL:
        if (has_narrow_result(pass, stmt))
            return ALL_NARROW;
        return is_index && stmt->operands[2].kind == OPERAND_INTEGER &&
                       constant_of(pass->ssa, &stmt->operands[2], 32, &count) && count > 0 &&
                       count < 31 &&
                       is_within(range_at(scalars_of(pass), &stmt->operands[1], stmt, 64), 0,
                                 UINT32_MAX)
                   ? NARROW_FACTORS
                   : AS_IT_IS;
    case OP_ADD:
    case OP_SUB:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SELP:
        return has_narrow_result(pass, stmt) ? ALL_NARROW : AS_IT_IS;
    case OP_SHR:
        return is_within(range_at(scalars_of(pass), &stmt->operands[1], stmt, 64), 0, UINT32_MAX)
                   ? ALL_NARROW
                   : AS_IT_IS;
    case OP_MIN:
    case OP_MAX:
        return inputs_lie_within(pass, stmt, 0, UINT32_MAX) ? ALL_NARROW : AS_IT_IS;
    case OP_SETP:
        return choose_for_inputs(pass, narrowing, ends_loop(pass, stmt) ? 2 : 0) ? ALL_NARROW
                                                                                 : AS_IT_IS;
    default:
        return AS_IT_IS;
    }
}

/* Sign extension keeps the order of unsigned numbers too, so an unsigned comparison stays one. */
static const char *narrow_mnemonic(Pass *pass, Narrowing narrowing) {
    const Mnemonic *mnemonic = narrowing.stmt->mnemonic;
    bool is_signed = narrowing.is_signed &&
                     (narrowing.form == NARROW_FACTORS || mnemonic->type.kind == CLASS_SIGNED);
    const char *sign = is_signed ? "s" : mnemonic->type.kind == CLASS_BITS ? "b" : "u";
    if (narrowing.form == NARROW_FACTORS)
        return arena_format(pass->scratch, "%s.wide.%c32",
                            mnemonic->opcode == OP_MAD ? "mad" : "mul", is_signed ? 's' : 'u');
    if (mnemonic->opcode == OP_SETP)
        return arena_format(pass->scratch, "setp.%s.%s32", compare_name(mnemonic->compare), sign);
    return arena_format(pass->scratch, "%.*s%s.%s32", (int)strcspn(mnemonic->text, "."),
                        mnemonic->text, mnemonic->modifiers & MOD_LO ? ".lo" : "", sign);
}

static void narrow(Pass *pass, Narrowing narrowing) {
    Stmt *stmt = narrowing.stmt;
    Builder at = builder_before(pass->function, stmt);
    const char *mnemonic = narrow_mnemonic(pass, narrowing);
    bool shifts = is_opcode(stmt, OP_SHL) || is_opcode(stmt, OP_SHR);
    uint32_t halved = shifts ? 1 : is_opcode(stmt, OP_MAD) && narrowing.form == ALL_NARROW ? 3 : 2;
    Operand in[4] = {0};
    for (uint32_t i = 0; i < stmt->count; i++)
        in[i] = i && i <= halved ? low_half(&at, stmt->operands[i]) : bare(stmt->operands[i]);
    if (shifts && narrowing.form == NARROW_FACTORS)
        in[2].number = (int64_t)1 << (uint32_t)in[2].number;
    if (narrowing.form == NARROW_FACTORS || is_opcode(stmt, OP_SETP))
        replace_instruction(pass->function, stmt, mnemonic, in, stmt->count);
    else
        REPLACE(pass->function, stmt, "cvt.u64.u32", in[0],
                build(&at, mnemonic, in + 1, stmt->count - 1));
}

static bool is_candidate(const Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    if (mnemonic->type.bits != 64 || mnemonic->opcode <= OP_OTHER || stmt->count < 3 ||
        stmt->count > 4 ||
        !is_integer_op(stmt, mnemonic->opcode, mnemonic->least_operands, MOD_LO) ||
        !is_open_to_rewrite(stmt))
        return false;
    for (uint32_t i = 0; i < stmt->count; i++)
        if (is_plain_register(&stmt->operands[i]) ? stmt->operands[i].reg->type.kind >= CLASS_FLOAT
                                                  : stmt->operands[i].kind != OPERAND_INTEGER)
            return false;
    return true;
}

static void run(Pass *pass) {
    LIST(Narrowing) found = {0};
    for (uint32_t i = 0; i < pass->cfg->reachable; i++)
        EACH_IN_BLOCK (stmt, pass->cfg->preorder[i]) {
            Narrowing narrowing = {stmt};
            if (is_candidate(stmt) && (narrowing.form = choose_form(pass, &narrowing)) &&
                may_become_indices(pass, stmt))
                PUSH(pass->scratch, found, narrowing);
        }
    EACH_OF (each, found)
        if (begin_rewrite(pass, each->stmt, "32 bits are enough"))
            narrow(pass, *each);
}

const PassInfo narrow_indices_pass = {
    {"narrow-indices", "do 64-bit index arithmetic in 32 bits", .with_o3 = true}, run};
