/* narrow-division: `div` and `rem` become unsigned and 32 bits wide.
 *
 * All widths and signs agree where the dividend is not negative, the divisor is positive and both
 * fit, and ptxas needs 18 instructions for that form, 25 for the signed one and a call for 64 bits.
 * A division by zero stays what it was, whatever the machine makes of that. */
#include "opt/needs/needs.h"

enum { SAVED_BY_SIGN = 7, SAVED_BY_WIDTH = 20 };

static bool lies_within(Pass *pass, const Stmt *division, int64_t high, int saved) {
    Needs needs = needs_at(pass, division);
    need_range(&needs, &division->operands[1], 0, high);
    need_range(&needs, &division->operands[2], 1, high);
    return granted(&needs, saved);
}

/* The width at which it can be unsigned, if that is a change; or 0. */
static unsigned find_width(Pass *pass, const Stmt *division) {
    Type type = division->mnemonic->type;
    if (type.bits == 64 && lies_within(pass, division, UINT32_MAX, SAVED_BY_WIDTH) &&
        may_become_indices(pass, division))
        return 32;
    if (type.kind == CLASS_SIGNED && lies_within(pass, division, (int64_t)low_mask(type.bits - 1U),
                                                 type.bits == 32 ? SAVED_BY_SIGN : 0))
        return type.bits;
    remark_missed(pass, division,
                  pass->optimizer->settings->level == LEVEL_O3
                      ? "the division's operands may be negative or too wide"
                      : "the division's operands may be negative or too wide; -O3 may test that",
                  NULL);
    return 0;
}

typedef struct Narrowing {
    Stmt *division;
    unsigned bits;
} Narrowing;

static void narrow(Pass *pass, Stmt *division, unsigned bits) {
    const char *mnemonic = SPELL("%s.u%u", is_opcode(division, OP_DIV) ? "div" : "rem", bits);
    if (division->mnemonic->type.bits == bits) {
        if (begin_rewrite(pass, division, "the division needs no sign"))
            set_mnemonic(pass->function, division, mnemonic);
    } else if (begin_rewrite(pass, division, "the division needs only 32 bits")) {
        Builder at = builder_before(pass->function, division);
        Operand dividend = low_half(&at, division->operands[1]);
        Operand result = BUILD(&at, mnemonic, dividend, low_half(&at, division->operands[2]));
        REPLACE(pass->function, division, "cvt.u64.u32", bare(division->operands[0]), result);
    }
}

static bool is_candidate(const Stmt *stmt) {
    Type type = stmt->mnemonic->type;
    return (is_integer_op(stmt, OP_DIV, 3, 0) || is_integer_op(stmt, OP_REM, 3, 0)) &&
           (type.bits == 64 || (type.bits == 32 && type.kind == CLASS_SIGNED)) &&
           is_open_to_rewrite(stmt);
}

static void run(Pass *pass) {
    if (!has_opcode(pass->cfg, OP_DIV) && !has_opcode(pass->cfg, OP_REM))
        return;
    LIST(Narrowing) found = {0};
    for (uint32_t i = 0; i < pass->cfg->reachable; i++)
        EACH_IN_BLOCK (stmt, pass->cfg->preorder[i]) {
            unsigned bits = is_candidate(stmt) ? find_width(pass, stmt) : 0;
            if (bits)
                PUSH(pass->scratch, found, (Narrowing){stmt, bits});
        }
    EACH_OF (each, found)
        narrow(pass, each->division, each->bits);
}

const PassInfo narrow_division_pass = {
    {"narrow-division", "make divisions unsigned and 32 bits wide", true}, run};
