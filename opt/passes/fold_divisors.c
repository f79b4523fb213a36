/* fold-divisors: division by a constant becomes a multiplication.
 *
 * Compilers do that themselves, so ptxas does not; but --specialize makes new constants. The
 * methods are those of Granlund and Montgomery, "Division by invariant integers using
 * multiplication" (1994), sections 4 and 5. */
#include "opt/needs/needs.h"

__extension__ typedef unsigned __int128 Wide;

typedef struct Division {
    Stmt *stmt;
    uint64_t divisor;
    uint64_t most_dividend; /* as an unsigned number */
    unsigned bits;
    bool is_signed;
} Division;

static Operand shifted(Builder *at, Division division, Operand value, unsigned count) {
    const char *mnemonic = SPELL("shr.%c%u", division.is_signed ? 's' : 'u', division.bits);
    return count ? BUILD(at, mnemonic, value, integer_operand(count)) : value;
}

static Operand high_product(Builder *at, Division division, Operand dividend, Wide factor) {
    return BUILD(at, SPELL("mul.hi.%c%u", division.is_signed ? 's' : 'u', division.bits), dividend,
                 integer_operand(sign_extend((uint64_t)factor, division.bits)));
}

static Operand quotient_of(Builder *at, Division division, Operand dividend) {
    const char *add = SPELL("add.s%u", division.bits);
    const char *sub = SPELL("sub.s%u", division.bits);
    uint64_t divisor = division.divisor;
    unsigned shift = bits_of(divisor - 1) - 1;
    Wide power = (Wide)1 << (division.bits + shift);
    Wide factor = power / divisor + 1;
    if (division.is_signed) {
        Operand sum = BUILD(at, add, high_product(at, division, dividend, factor), dividend);
        Operand floor = shifted(at, division, sum, shift);
        return BUILD(at, sub, floor, shifted(at, division, dividend, division.bits - 1));
    }
    if (has_one_bit_at_most(divisor))
        return shifted(at, division, dividend, shift + 1);
    if ((factor * divisor - power) * division.most_dividend < power)
        return shifted(at, division, high_product(at, division, dividend, factor), shift);
    /* The factor needs one more bit than there is, which adding the dividend supplies. */
    factor = 2 * (power / divisor) + 2 * (power % divisor) / divisor + 1;
    Operand part = high_product(at, division, dividend, factor);
    Operand half = shifted(at, division, BUILD(at, sub, dividend, part), 1);
    return shifted(at, division, BUILD(at, add, half, part), shift);
}

static void rewrite(Pass *pass, Division division) {
    Stmt *stmt = division.stmt;
    Builder at = builder_before(pass->function, stmt);
    Operand result = bare(stmt->operands[0]);
    Operand dividend = bare(stmt->operands[1]);
    Operand quotient = division.divisor == 1 ? dividend : quotient_of(&at, division, dividend);
    Operand minus = integer_operand(sign_extend(-division.divisor, division.bits));
    if (is_opcode(stmt, OP_DIV))
        REPLACE(pass->function, stmt, SPELL("mov.b%u", division.bits), result, quotient);
    else
        REPLACE(pass->function, stmt, SPELL("mad.lo.s%u", division.bits), result, quotient, minus,
                dividend);
}

static bool as_division(Pass *pass, Stmt *stmt, Division *division) {
    Type type = stmt->mnemonic->type;
    int64_t divisor;
    if ((!is_integer_op(stmt, OP_DIV, 3, 0) && !is_integer_op(stmt, OP_REM, 3, 0)) ||
        type.bits < 32 || !is_open_to_rewrite(stmt) || !is_plain_register(&stmt->operands[1]) ||
        !constant_of(pass->ssa, &stmt->operands[2], type.bits, &divisor) || divisor <= 0)
        return false;
    Interval range = range_at(scalars_of(pass), &stmt->operands[1], stmt, type.bits);
    range = interval_as(range, type);
    *division =
        (Division){stmt, (uint64_t)divisor, range.low < 0 ? UINT64_MAX : (uint64_t)range.high,
                   type.bits, type.kind == CLASS_SIGNED && range.low < 0};
    return true;
}

static void run(Pass *pass) {
    if (!has_opcode(pass->cfg, OP_DIV) && !has_opcode(pass->cfg, OP_REM))
        return;
    LIST(Division) divisions = {0};
    Division division;
    EACH_INSTR (stmt, pass->function)
        if (as_division(pass, stmt, &division))
            PUSH(pass->scratch, divisions, division);
    EACH_OF (each, divisions)
        if (begin_rewrite(pass, each->stmt, "multiplies, since the divisor is a constant"))
            rewrite(pass, *each);
}

const PassInfo fold_divisors_pass = {
    {"fold-divisors", "turn division by a constant into multiplication", true}, run};
