#include "opt/analysis/alias/pointer_arithmetic.h"

#include "ir/fold.h"
#include "opt/analysis/scalar/scalars.h"

enum {
    ALIGNMENT_BITS = 16,
    /* clang widens an int and scales it by up to 16 in one: `(x << 32) >> 28`. */
    CUT_INDEX_BITS = 36,
};

/* A JIT compiler may write a buffer's address into the code, to add it or to subtract it. */
Provenance number_provenance(int64_t number) {
    unsigned bits = bits_of(magnitude(number));
    if (bits > 32)
        return pointer_to(ELSEWHERE, NO_WINDOW, MAY_BE_OFFSET | (number < 0 ? SUBTRACTS : 0));
    return number ? index_of(0, bits, 0) : (Provenance){.traits = MAY_BE_OFFSET | MAY_BE_NULL};
}

Provenance mixed(const Pass *pass, const Origins *origins, Provenance all, unsigned bits) {
    unsigned kept = all.traits & (HIDDEN | SUBTRACTS);
    if (bits <= INDEX_BITS) {
        Provenance index = index_of(all.taint, bits, kept);
        index.terms = all.terms;
        if (has_window(all) && (all.taint & origins->windows))
            index.spaces = ANY_SPACE;
        return index;
    }
    unsigned promised = pass->assumptions & ASSUME_GLOBAL_POINTERS ? FROM_LOAD : 0;
    return (Provenance){all.taint,
                        all.taint,
                        has_window(all) || (kept & HIDDEN & ~promised) ? ANY_SPACE : NO_WINDOW,
                        64,
                        (uint16_t)(kept | MAY_BE_OFFSET | (all.taint ? 0 : MAY_LACK_BASE)),
                        kept & HIDDEN ? 64 : 0,
                        all.terms};
}

static bool is_certain_pointer(Provenance a) {
    return !(a.traits & (MAY_BE_OFFSET | MAY_LACK_BASE));
}

static bool always_has_base(Provenance a) {
    return a.bases && !(a.traits & (MAY_LACK_BASE | MAY_BE_NULL));
}

static bool hides_distance(Provenance a) {
    return (a.traits & HIDDEN) && a.hidden_bits > INDEX_BITS;
}

/* What does not depend on a window's place cannot lead into the window, or out of it. */
static uint8_t spaces_of_sum(Provenance a, Provenance b) {
    if (!has_window(a) && !has_window(b))
        return NO_WINDOW;
    if (!has_window(a))
        return spaces_of_sum(b, a);
    if (has_window(b) || hides_distance(b))
        return ANY_SPACE;
    return a.spaces | (!is_index(b) && (a.traits & MAY_BE_NULL) ? NO_WINDOW : 0);
}

/* An index that was made from the pointer may be its distance from another. */
static Provenance indexed(Provenance pointer, Provenance index) {
    Provenance result = pointer;
    result.taint |= index.taint;
    result.traits |= index.traits & HIDDEN;
    if (index.taint & pointer.bases & ~ELSEWHERE) {
        result.bases |= result.taint & ~ELSEWHERE;
        result.traits |= ADDS_BASE;
    }
    return result;
}

/* pointed_into() takes the offset's bases back, unless the pointer is `restrict`. */
static Provenance displaced(Provenance pointer, Provenance offset) {
    pointer.taint |= offset.taint;
    pointer.traits |= (offset.traits & HIDDEN) | (offset.taint ? ADDS_BASE : 0);
    return pointer;
}

static Provenance origins_of_sum(Provenance a, Provenance b) {
    Provenance both = joined(a, b);
    if (is_index(a) && is_index(b))
        return index_of(both.taint, both.bits, both.traits & HIDDEN);
    if (is_index(a) || is_index(b))
        return is_index(b) ? indexed(a, b) : indexed(b, a);
    bool may_cancel = (a.taint & b.bases) || (b.taint & a.bases);
    if (is_certain_pointer(a) != is_certain_pointer(b)) {
        Provenance pointer = is_certain_pointer(a) ? a : b;
        Provenance offset = is_certain_pointer(a) ? b : a;
        if (!(pointer.bases & offset.taint))
            return displaced(pointer, offset);
    }
    if (may_cancel || is_certain_pointer(a))
        both.bases = both.taint;
    both.traits =
        (both.traits | MAY_BE_OFFSET | (a.taint && b.taint ? ADDS_BASE : 0)) & ~MAY_BE_NULL;
    if (always_has_base(a) || always_has_base(b))
        both.traits &= ~MAY_LACK_BASE;
    return both;
}

Provenance sum_provenance(Provenance a, Provenance b) {
    Provenance result = origins_of_sum(a, b);
    result.spaces = spaces_of_sum(a, b);
    result.hidden_bits = a.hidden_bits > b.hidden_bits ? a.hidden_bits : b.hidden_bits;
    result.terms = a.terms | b.terms;
    result.traits |= (a.traits | b.traits) & SUBTRACTS;
    return result;
}

/* The window's place cancels between two addresses in it. */
static Provenance difference(const Pass *pass, const Origins *origins, Provenance a, Provenance b) {
    Provenance both = joined(a, b);
    bool share_window = has_window(a) && has_one_bit_at_most(both.spaces) &&
                        both.spaces != ANY_SPACE && !(both.traits & MAY_BE_NULL);
    if (share_window) {
        both.spaces = NO_WINDOW;
        return mixed(pass, origins, both, both.traits & ADDS_BASE ? 64 : 32);
    }
    Provenance result = sum_provenance(a, mixed(pass, origins, b, b.bits));
    if (is_certain_pointer(b)) {
        result.bases = result.taint;
        result.traits |= MAY_BE_OFFSET;
    }
    return result;
}

/* A factor of a product, which lengthens the other by `growth` bits: by none if it is 1 or -1. */
typedef struct Factor {
    unsigned growth;
    bool is_negative;
} Factor;

static Factor factor_of(const Pass *pass, const Operand *operand, Provenance of, Type type,
                        unsigned bits) {
    int64_t constant;
    if (!constant_of(pass->ssa, operand, type.bits, &constant))
        return (Factor){of.bits ? of.bits : 1};
    constant = type.bits < bits ? fold_as(constant, type) : constant;
    return (Factor){constant ? bits_of(magnitude(constant) - 1) : 1, constant < 0};
}

static Factor power_of_two(const Pass *pass, const Operand *count) {
    int64_t constant;
    bool is_small = constant_of(pass->ssa, count, 32, &constant) && (uint64_t)constant < 64;
    return (Factor){is_small ? (unsigned)constant : 64};
}

static Provenance with_terms(Provenance result, Provenance of, bool subtracts) {
    result.terms = of.terms;
    result.traits &= ~SUBTRACTS;
    result.traits |= !of.terms ? 0 : subtracts ? SUBTRACTS : of.traits & SUBTRACTS;
    return result;
}

/* `(row + i) * size` is `row * size + i * size`. So where only `i` is loaded, the product hides no
 * more than an index, however wide `row` is. */
static Provenance product(const Pass *pass, const Origins *origins, Provenance a, unsigned a_growth,
                          Provenance b, unsigned b_growth) {
    Provenance result = mixed(pass, origins, joined(a, b), a_growth + b_growth);
    if (!hides_distance(result) || (b.traits & HIDDEN) || has_window(a) || has_window(b) ||
        a.hidden_bits + b_growth > INDEX_BITS)
        return result;
    result.spaces = NO_WINDOW;
    result.hidden_bits = (uint8_t)(a.hidden_bits + b_growth);
    return result;
}

Provenance addend_provenance(const Pass *pass, const Origins *origins, const Linear *linear,
                             const Addend *addend, Provenance operand, Provenance factor) {
    bool subtracts = addend->is_negated;
    bool widens = addend->type.bits < linear->bits;
    if (addend->factor) {
        Factor a = factor_of(pass, addend->operand, operand, addend->type, linear->bits);
        Factor b = addend->is_shifted
                       ? power_of_two(pass, addend->factor)
                       : factor_of(pass, addend->factor, factor, addend->type, linear->bits);
        if (b.growth && (a.growth || addend->is_shifted))
            return with_terms(product(pass, origins, operand, a.growth, factor, b.growth),
                              (Provenance){0}, false);
        operand = b.growth ? factor : operand;
        subtracts = a.is_negative != b.is_negative;
    }
    unsigned bits = widens && !addend->factor ? addend->type.bits : operand.bits;
    return subtracts || widens ? with_terms(mixed(pass, origins, operand, bits), operand, subtracts)
                               : operand;
}

static bool doubles(const Pass *pass, const Linear *sum) {
    const Operand *a = sum->addends[0].operand;
    const Operand *b = sum->addends[1].operand;
    return is_whole(sum, 0) && is_whole(sum, 1) && is_plain_register(a) && is_plain_register(b) &&
           strip_copies(pass->ssa, a->value) == strip_copies(pass->ssa, b->value);
}

static Provenance linear_provenance(const Pass *pass, const Origins *origins, const Linear *sum,
                                    const Provenance *in, Provenance all) {
    Provenance a = addend_provenance(pass, origins, sum, sum->addends, in[1], in[2]);
    Provenance b = sum->count > 1 ? in[sum->addends->factor ? 3 : 2] : (Provenance){0};
    bool subtracts = sum->count > 1 && sum->addends[1].is_negated;
    Provenance result = sum->bits != 64      ? mixed(pass, origins, all, sum->bits)
                        : sum->count == 1    ? a
                        : subtracts          ? difference(pass, origins, a, b)
                        : doubles(pass, sum) ? mixed(pass, origins, all, all.bits + 1U)
                                             : sum_provenance(a, b);
    return all.terms ? with_terms(result, joined(a, b), subtracts && b.terms) : result;
}

static unsigned cut_to(unsigned bits) {
    return bits <= CUT_INDEX_BITS ? bits : 64;
}

static Provenance masked(const Pass *pass, const Origins *origins, Provenance a, int64_t mask) {
    if (mask < 0 && bits_of(~(uint64_t)mask) <= ALIGNMENT_BITS)
        return a;
    unsigned bits = bits_of((uint64_t)mask);
    /* The low bits of an address say how it is aligned, and not in which window it lies. */
    if (bits <= ALIGNMENT_BITS)
        return index_of(a.taint, bits, (a.traits & HIDDEN) | (has_window(a) ? FROM_UNSEEN : 0));
    return mixed(pass, origins, a, cut_to(bits));
}

/* An `or` with a few low bits aligns, tags or adds; with more it may leave only the low bits. */
static bool fills_low_bits(Pass *pass, const Stmt *def, const Provenance *in, uint32_t i) {
    if (!is_index(in[i]) || is_index(in[3 - i]))
        return false;
    Interval range = range_at(scalars_of(pass), &def->operands[i], def, 64);
    return range.low >= 0 && bits_of((uint64_t)range.high) <= ALIGNMENT_BITS;
}

static Provenance converted(const Pass *pass, const Origins *origins, const Mnemonic *cvta,
                            Provenance a) {
    static const OriginKind kinds[] = {
        [SPACE_SHARED] = ORIGIN_SHARED, [SPACE_LOCAL] = ORIGIN_LOCAL, [SPACE_CONST] = ORIGIN_CONST};
    if (cvta->space == SPACE_GLOBAL) {
        OriginSet bases = a.bases && !(a.traits & MAY_LACK_BASE) ? a.bases : a.taint | ELSEWHERE;
        return (Provenance){bases,
                            a.taint | bases,
                            NO_WINDOW,
                            64,
                            a.traits & ~(MAY_BE_OFFSET | MAY_LACK_BASE | MAY_BE_NULL),
                            a.hidden_bits};
    }
    if (cvta->space == SPACE_GENERIC || cvta->space > SPACE_PARAM) {
        a.taint |= ORIGIN_BIT(ORIGIN_SHARED);
        a.spaces = ANY_SPACE;
        return mixed(pass, origins, a, 64);
    }
    OriginSet bases = cvta->space == SPACE_PARAM ? a.taint & parameter_addresses(origins)
                                                 : ORIGIN_BIT(kinds[cvta->space]);
    bases = bases ? bases : ELSEWHERE;
    /* An address within a window is a small number. */
    if (cvta->modifiers & MOD_TO)
        return index_of(a.taint | bases, 32, a.traits & HIDDEN);
    return (Provenance){bases, a.taint | bases, (uint8_t)(1U << cvta->space), 64};
}

/* The rules for the other instructions that make 64 bits. */
static Provenance compute_wide(Pass *pass, const Origins *origins, const Stmt *def,
                               const Provenance *in, Provenance all) {
    const Ssa *ssa = pass->ssa;
    Opcode opcode = def->mnemonic->opcode;
    int64_t constant;
    if (opcode == OP_CVTA)
        return converted(pass, origins, def->mnemonic, in[1]);
    if (opcode == OP_SELP || opcode == OP_MIN || opcode == OP_MAX)
        return joined(in[1], in[2]);
    if (opcode == OP_OR && (fills_low_bits(pass, def, in, 2) || fills_low_bits(pass, def, in, 1)))
        return sum_provenance(in[1], in[2]);
    if (MATCH(ssa, def, OP_SHR, ANYTHING, CONSTANT(&constant)) && !is_index(in[1]))
        return mixed(pass, origins, all,
                     cut_to((uint32_t)constant < 64 ? 64 - (uint32_t)constant : 0));
    if (MATCH(ssa, def, OP_REM, ANYTHING, CONSTANT(&constant)))
        return mixed(pass, origins, in[1], constant > 0 ? cut_to(bits_of((uint64_t)constant)) : 64);
    if (MATCH(ssa, def, OP_BFE, ANYTHING, ANYTHING, CONSTANT(&constant)))
        return mixed(pass, origins, all, cut_to((uint8_t)constant));
    bool never_lengthens = opcode == OP_AND || opcode == OP_OR || opcode == OP_XOR ||
                           opcode == OP_NOT || opcode == OP_SHR || opcode == OP_DIV ||
                           opcode == OP_REM;
    return mixed(pass, origins, all, never_lengthens ? all.bits : 64);
}

Provenance compute_provenance(Pass *pass, const Origins *origins, const Stmt *def, unsigned bits,
                              const Provenance *in, Provenance all) {
    const Mnemonic *mnemonic = def->mnemonic;
    Opcode opcode = mnemonic->opcode;
    Linear sum;
    if ((bits == 64 || all.terms) && as_linear(def, &sum))
        return linear_provenance(pass, origins, &sum, in, all);
    int64_t mask;
    Provenance result;
    if (is_integer_op(def, OP_AND, 3, 0) &&
        constant_of(pass->ssa, &def->operands[2], bits, &mask) && (bits == 64 || mask >= 0))
        result = masked(pass, origins, in[1], mask);
    else if (bits == 64 && is_integer_op(def, opcode, mnemonic->least_operands, MOD_TO))
        result = compute_wide(pass, origins, def, in, all);
    else
        result = mixed(pass, origins, all, bits);
    bool scales = opcode == OP_MUL || opcode == OP_SHL || opcode == OP_SHR || opcode == OP_DIV ||
                  opcode == OP_REM;
    bool subtracts = opcode == OP_SUB || opcode == OP_NEG || opcode == OP_NOT || opcode == OP_XOR;
    return all.terms ? with_terms(result, scales ? (Provenance){0} : all, subtracts) : result;
}
