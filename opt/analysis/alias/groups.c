#include "opt/analysis/alias/groups.h"

#include "opt/analysis/alias/effects.h"
#include "opt/analysis/alias/escapes.h"
#include "opt/analysis/alias/pointer_arithmetic.h"
#include "opt/analysis/alias/provenance.h"

/* A pointer counts in any form. Another word counts only unscaled, where it may link two pointers:
 * as a length it is scaled, so `in + n` and `out + n` stay apart. */
static OriginSet pointers_in(const Origins *origins, Provenance value) {
    return (is_index(value) ? value.taint : value.bases) & origins->pointers;
}

/* What found no bit counts as a window elsewhere, but it may just as well be a pointer. */
static OriginSet sure_windows(const Origins *origins) {
    return origins->windows & ~ORIGIN_BIT(ORIGIN_OVERFLOW);
}

static OriginSet side_of(const Origins *origins, Provenance value) {
    return (value.terms & ~sure_windows(origins)) | pointers_in(origins, value);
}

/* A compiler that wants a difference in 32 bits loads only the low half of a pointer. */
static OriginSet side_against(const Origins *origins, Provenance value, Provenance other) {
    bool may_be_half = is_index(value) && is_index(other) && other.terms;
    return side_of(origins, value) | (may_be_half && (value.taint & ELSEWHERE) ? ELSEWHERE : 0);
}

static OriginSet meeting(OriginSet a, OriginSet b) {
    return a && b ? a | b : 0;
}

/* Any pure instruction on two integers may compare them, but for those that cannot. */
static bool can_relate(const Pass *pass, const Stmt *stmt) {
    /* The compiler has not seen the test of a fast path, which is the first block. */
    if (pass->fast_path && stmt->block == 0)
        return false;
    switch (stmt->mnemonic->opcode) {
    case OP_MOV:
    case OP_SELP:
    case OP_AND:
    case OP_OR:
    case OP_MUL:
    case OP_SHL:
    case OP_SHR:
        return false;
    default:
        return stmt->count > 2 && stmt->mnemonic->effects.memory == MEMORY_NONE &&
               stmt->mnemonic->effects.motion != MOTION_CONVERGENT &&
               (type_is_integer(stmt->mnemonic->type) ||
                type_is_integer(stmt->mnemonic->source_type));
    }
}

/* Only a pointer plus its offset relates nothing. `a + ~b` is a difference, and two pointers are
 * added only to subtract a third. */
static OriginSet related_by_sum(const Origins *origins, Provenance a, Provenance b) {
    if ((a.traits | b.traits) & SUBTRACTS && a.terms && b.terms)
        return meeting(side_against(origins, a, b), side_against(origins, b, a));
    bool is_offset = !a.terms != !b.terms || (a.terms && !is_index(a) && !is_index(b) &&
                                              (a.traits & b.traits & MAY_BE_OFFSET));
    return is_offset ? 0 : meeting(pointers_in(origins, a), pointers_in(origins, b));
}

static OriginSet related_by(Pass *pass, Origins *origins, const Stmt *stmt) {
    Operands left = operand_at(stmt, 1);
    Operands right = operand_at(stmt, 2);
    if (!left.count || !right.count)
        return 0;
    Provenance a = provenance_at(pass, origins, left.items);
    Provenance b = provenance_at(pass, origins, right.items);
    Linear sum;
    if (is_opcode(stmt, OP_MAD))
        return related_by_sum(origins,
                              as_linear(stmt, &sum)
                                  ? addend_provenance(pass, origins, &sum, sum.addends, a, b)
                                  : mixed(pass, origins, joined(a, b), 64),
                              provenance_at(pass, origins, &stmt->operands[stmt->count - 1]));
    if (is_opcode(stmt, OP_ADD))
        return related_by_sum(origins, a, b);
    return meeting(side_against(origins, a, b), side_against(origins, b, a));
}

static OriginSet related_by_call(Pass *pass, Origins *origins, const Stmt *call) {
    const Summary *summary = summary_of_call(pass, call);
    Operands arguments = call_parts(call).arguments;
    OriginSet related = 0;
    for (uint32_t i = 0; summary && i < arguments.count && i < 64; i++)
        if (summary->groups_inputs >> i & 1)
            related |= side_of(origins, argument_provenance(pass, origins, &arguments.items[i]));
    return related;
}

/* A pointer that is picked by an index may be any that it overlaps; with no bit, any at all. */
static OriginSet with_overlapping(const Origins *origins, OriginSet set) {
    OriginSet words = set ? origins_of_kind(origins, ORIGIN_WORD) : 0;
    if (set & ORIGIN_BIT(ORIGIN_OVERFLOW))
        return set | words;
    EACH_BIT (picked, set & words)
        EACH_BIT (other, words)
            if (words_overlap(&origins->items[picked], &origins->items[other]))
                set |= ORIGIN_BIT(other);
    return set;
}

static void join(Origins *origins, OriginSet set) {
    OriginSet group = 0;
    EACH_BIT (bit, set)
        group |= origins->items[bit].group;
    EACH_BIT (bit, group)
        origins->items[bit].group = group;
}

static OriginSet based_on(Pass *pass, Origins *origins, const Stmt *stmt) {
    const Summary *summary = is_opcode(stmt, OP_CALL) ? summary_of_call(pass, stmt) : NULL;
    Operands arguments = summary ? call_parts(stmt).arguments : (Operands){0};
    OriginSet bases = 0;
    for (uint32_t i = 0; i < arguments.count && i < 64; i++)
        if (summary->writes_inputs >> i & 1)
            bases |= argument_provenance(pass, origins, &arguments.items[i]).bases;
    const Operand *address = is_opcode(stmt, OP_CVTA) ? &stmt->operands[1] : address_of(stmt);
    if (address && stmt->mnemonic->space <= SPACE_GLOBAL)
        bases |= provenance_at(pass, origins, address).bases;
    return bases;
}

/* A `.func` cannot tell which of its arguments are pointers. */
static void find_pointers(Pass *pass, Origins *origins) {
    origins->pointers = pass->function->is_kernel ? 0 : origins_of_kind(origins, ORIGIN_WORD);
    EACH_INSTR (stmt, pass->function)
        origins->pointers |= based_on(pass, origins, stmt);
    origins->pointers =
        with_overlapping(origins, origins->pointers) & ~origins->windows & ~ELSEWHERE;
    origins->pointers |= ORIGIN_BIT(ORIGIN_OVERFLOW);
}

static bool may_be_restricted(const Pass *pass) {
    return pass->function->is_kernel
               ? promises_part_pointers(&pass->optimizer->settings->promises, pass->function)
               : pass->optimizer->has_restrict;
}

void find_groups(Pass *pass, Origins *origins) {
    for (uint32_t i = 0; i < origins->count; i++)
        origins->items[i].group = ORIGIN_BIT(i);
    if (!may_be_restricted(pass))
        return;
    find_pointers(pass, origins);
    /* What escapes may be compared out of sight. */
    OriginSet unseen = origins->escaped & origins_of_kind(origins, ORIGIN_WORD);
    EACH_INSTR (stmt, pass->function) {
        OriginSet related = is_opcode(stmt, OP_CALL) ? related_by_call(pass, origins, stmt)
                            : can_relate(pass, stmt) ? related_by(pass, origins, stmt)
                                                     : 0;
        origins->compared |= related;
        join(origins, related);
    }
    EACH_BIT (bit, origins->compared)
        join(origins, with_overlapping(origins, ORIGIN_BIT(bit)));
    if (pass->function->is_kernel)
        join(origins, unseen ? unseen | ELSEWHERE : 0);
    OriginSet unpromised = origins_of_kind(origins, ORIGIN_WORD) & ~origins->restricted;
    EACH_BIT (bit, unpromised)
        origins->restricted &= ~origins->items[bit].group;
}

bool may_join_group(const Pass *pass, const Stmt *stmt) {
    return may_be_restricted(pass) && can_relate(pass, stmt);
}

bool joins_group(Pass *pass, Origins *origins, const Stmt *stmt) {
    OriginSet related = with_overlapping(origins, related_by(pass, origins, stmt));
    /* Two loaded values may prove to be parameters, once their frame is in registers. */
    return may_be_several(origins, related) || (related == ELSEWHERE && origins->escaped) ||
           (related && !pass->function->is_kernel);
}
