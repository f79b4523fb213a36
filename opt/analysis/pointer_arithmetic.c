/* Follows origins through arithmetic.
 *
 * PTX does not tell pointers from integers. So in a sum, an operand that passed a cvta is the
 * pointer, and otherwise either may be. Whatever might be a pointer in disguise (a difference that
 * is added back, halves that are packed again, an xor) may point into all that went into it. */
#include "opt/analysis/provenance.h"

enum { SMALL_MASK = 1 << 16 };

/* Shifted by less, 32 bits do not reach the 47 of a GPU's addresses. */
enum { SMALLEST_PAGE_BITS = 15 };

static bool is_certain_pointer(Provenance a) {
    return !(a.traits & MAY_BE_OFFSET);
}

/* Whether `a` is the pointer in a sum with `b`. A difference may cancel its base, unless it was
 * divided into a count; and an address that is not generic is a small number, which can be an
 * index. */
static bool is_base_of_sum(Provenance a, Provenance b) {
    bool may_be_index = ((a.traits | b.traits) & WAS_SUBTRACTED) || (a.spaces & UNKNOWN_SPACE);
    return is_certain_pointer(a) && !is_certain_pointer(b) && !(may_be_index && b.bases);
}

/* Whether adding `b` may take away the base of `a` and leave another. `p + (-p & 15)` has one
 * origin, and stays in its space. */
static bool may_exchange_base(Provenance a, Provenance b) {
    OriginSet taint = a.taint | b.taint;
    return lowest_bit(taint) != taint && (((b.traits & IS_DIFFERENCE) && (b.taint & a.bases)) ||
                                          ((b.traits & WAS_SUBTRACTED) && (a.traits & HIDES_BASE)));
}

/* A sum has a base if either term does. A zero that stands for a null pointer is none. */
static Provenance with_either_base(Provenance total, Provenance a, Provenance b) {
    bool has_base =
        (a.bases && !(a.traits & MAY_LACK_BASE)) || (b.bases && !(b.traits & MAY_LACK_BASE));
    total.traits = has_base ? total.traits & ~MAY_LACK_BASE : total.traits | MAY_LACK_BASE;
    return total;
}

static Provenance displaced(Provenance pointer, Provenance offset) {
    /* `p + p / 16 * -16` is no pointer. */
    if ((offset.taint & pointer.bases) && (offset.traits & (IS_DIFFERENCE | WAS_DIVIDED)))
        pointer.traits |= WAS_SUBTRACTED;
    pointer.taint |= offset.taint;
    pointer.traits |= offset.traits & (IS_DIFFERENCE | HIDES_BASE);
    pointer.traits |= pointer.bases && offset.bases ? HIDES_BASE : 0;
    return pointer;
}

static Provenance sum(Provenance a, Provenance b) {
    Provenance both = joined(a, b);
    if (may_exchange_base(a, b) || may_exchange_base(b, a))
        return with_either_base(disguised(both), a, b);
    if (is_base_of_sum(a, b) || is_base_of_sum(b, a))
        return is_certain_pointer(a) ? displaced(a, b) : displaced(b, a);
    if (is_certain_pointer(a) && is_certain_pointer(b))
        return disguised(both);
    return with_either_base(both, a, b);
}

static Provenance difference(Provenance a, Provenance b) {
    if (!b.taint)
        return a;
    /* In `a - (x - y)`, y may be the pointer, and in `(a + x) - y`, x may. */
    bool keeps_base = !is_certain_pointer(b) && !(a.bases & b.taint) &&
                      !(b.traits & IS_DIFFERENCE) && !((a.traits & HIDES_BASE) && b.bases);
    Provenance result = keeps_base ? a : disguised(joined(a, b));
    result.taint |= b.taint;
    result.traits |= WAS_SUBTRACTED;
    return result;
}

static uint8_t as_count(uint8_t traits) {
    return traits & WAS_SUBTRACTED ? (traits & ~WAS_SUBTRACTED) | WAS_COUNTED : traits;
}

static Provenance product(Origins *origins, Provenance a, Provenance b) {
    Provenance both = joined(a, b);
    /* `p / 16 * 16` is p, aligned. */
    if (both.bases && (both.traits & WAS_DIVIDED)) {
        both.traits = (both.traits | MAY_BE_OFFSET) & (a.traits | ~MAY_LACK_BASE);
        return both;
    }
    if (both.bases && (is_certain_pointer(a) || is_certain_pointer(b)))
        return disguised(both);
    origins->multiplied |= both.bases;
    both.traits = as_count(both.traits);
    /* Memory may hold a pointer in any form, such as divided by its alignment. */
    if (both.bases & ORIGIN_BIT(ORIGIN_LOADED))
        return (Provenance){ORIGIN_BIT(ORIGIN_LOADED), both.taint, both.spaces,
                            both.traits | INTEGER};
    return integer(both.taint, both.traits);
}

/* A negative factor subtracts, and a large one may make an address of a page's number. */
static Provenance multiplied(const Pass *pass, Origins *origins, const Stmt *def,
                             const Provenance *in) {
    Provenance result = product(origins, in[1], in[2]);
    for (uint32_t i = 1; i < 3 && i < def->count; i++) {
        int64_t factor;
        if (!constant_of(pass, &def->operands[i], def->mnemonic->type.bits, &factor))
            continue;
        if (factor == 1 || factor == -1)
            return factor == 1 ? in[3 - i] : difference(integer(0, 0), in[3 - i]);
        if (factor < 0 && result.taint)
            result.traits |= WAS_COUNTED;
        if (factor && lowest_bit((uint64_t)factor) >> SMALLEST_PAGE_BITS)
            result = rebuilt(result);
    }
    return result;
}

/* With a small constant it aligns or tags an address; with more it may leave only the low bits. */
static Provenance filled(const Pass *pass, const Stmt *def, Provenance a, Provenance b) {
    if (a.bases && b.bases)
        return disguised(joined(a, b));
    Provenance result = sum(a, b);
    int64_t bits;
    if (def->count != 3 || !constant_of(pass, &def->operands[2], 64, &bits) || bits < 0 ||
        bits >= SMALL_MASK)
        result.traits |= MAY_BE_OFFSET;
    return result;
}

/* `(p << 16) >> 16` is p without its tag, though the first step dropped its bases. */
static Provenance quotient(Provenance a, OriginSet taint) {
    Provenance result = a.bases ? a : disguised(a);
    result.taint = taint;
    result.traits = as_count(result.traits) | MAY_BE_OFFSET | WAS_DIVIDED;
    return result;
}

static Provenance masked(const Pass *pass, const Stmt *def, Provenance a, Provenance b) {
    int64_t mask;
    if (!constant_of(pass, &def->operands[2], 64, &mask))
        return disguised(joined(a, b));
    /* The low bits of an address say how it is aligned, and lead nowhere. */
    if (mask >= 0 && mask < SMALL_MASK)
        return integer(a.taint, WAS_SUBTRACTED * (a.taint != 0));
    return mask < 0 && mask >= -SMALL_MASK ? a : disguised(a);
}

static Provenance converted(const Mnemonic *cvta, Provenance a) {
    static const OriginKind kinds[] = {[SPACE_SHARED] = ORIGIN_SHARED,
                                       [SPACE_LOCAL] = ORIGIN_LOCAL,
                                       [SPACE_CONST] = ORIGIN_CONST,
                                       [SPACE_CLUSTER] = ORIGIN_SHARED};
    bool is_generic = cvta->space == SPACE_GLOBAL || !(cvta->modifiers & MOD_TO);
    if (cvta->space > SPACE_CLUSTER || cvta->space == SPACE_GENERIC)
        return disguised(a);
    if (kinds[cvta->space])
        a.bases = ORIGIN_BIT(kinds[cvta->space]);
    else if (a.traits & MAY_LACK_BASE)
        a.bases |= a.taint | ORIGIN_BIT(ORIGIN_LOADED);
    return (Provenance){a.bases, a.taint | a.bases, is_generic ? 1U << cvta->space : UNKNOWN_SPACE,
                        a.traits & (IS_DIFFERENCE | HIDES_BASE)};
}

bool is_void(const Pass *pass, ValueId id) {
    const Stmt *def = definition_of(pass, id);
    const Operand *source = def ? copy_source(def) : NULL;
    return value_of(pass, id)->kind == VALUE_UNDEFINED ||
           (source && source->kind == OPERAND_INTEGER && source->number == 0);
}

/* As an offset, though, zero leaves the other operand of a sum as its pointer. */
static Provenance alternative(const Pass *pass, const Operand *operand, Provenance a) {
    bool is_null = operand->kind == OPERAND_INTEGER
                       ? operand->number == 0
                       : is_plain_register(operand) && is_void(pass, operand->value);
    return is_null ? (Provenance){.traits = MAY_BE_OFFSET} : a;
}

Provenance compute_provenance(Pass *pass, Origins *origins, const Stmt *def, const Provenance *in,
                              Provenance all) {
    int64_t count;
    switch (def->mnemonic->opcode) {
    case OP_MOV:
        return in[1];
    case OP_CVTA:
        return converted(def->mnemonic, in[1]);
    case OP_CVT:
        if (def->mnemonic->source_type.bits < 64 || def->mnemonic->type.bits < 64)
            return integer(all.taint, all.traits);
        return type_is_integer(def->mnemonic->source_type) ? in[1] : rebuilt(all);
    case OP_ADD:
        return sum(in[1], in[2]);
    case OP_OR:
        return filled(pass, def, in[1], in[2]);
    case OP_SUB:
        return difference(in[1], in[2]);
    case OP_NEG:
        return difference(integer(0, 0), in[1]);
    case OP_AND:
        return masked(pass, def, in[1], in[2]);
    case OP_SELP:
        return joined(alternative(pass, &def->operands[1], in[1]),
                      alternative(pass, &def->operands[2], in[2]));
    case OP_MIN:
    case OP_MAX:
        return joined(in[1], in[2]);
    case OP_MUL:
        return multiplied(pass, origins, def, in);
    case OP_MAD:
        return sum(multiplied(pass, origins, def, in), in[3]);
    case OP_SHL:
        if (!constant_of(pass, &def->operands[2], 32, &count) || count < 1 ||
            count >= SMALLEST_PAGE_BITS)
            return rebuilt(all);
        return product(origins, in[1], integer(0, 0));
    case OP_SHR:
    case OP_DIV:
        return quotient(in[1], all.taint);
    case OP_BFE:
    case OP_NOT:
    case OP_REM:
    case OP_XOR:
        return disguised(all);
    default:
        return rebuilt(all);
    }
}
