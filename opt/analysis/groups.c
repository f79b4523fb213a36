/* Which pointers a compiler may have exchanged for each other.
 *
 * Having seen `a == b` or `end - begin`, it reads through whichever is at hand. So under --restrict
 * the pointers that are compared or subtracted are one group, which the promise covers as a whole.
 */
#include "opt/analysis/origins.h"

/* The origins that the two sides of an instruction bring together; none if either has none. */
static OriginSet meeting(OriginSet a, OriginSet b) {
    return a && b ? a | b : 0;
}

/* A length is no pointer, so `in + n` and `out + n` stay apart. A word that stands alone counts
 * even if nothing is read through it, as it may link two others. A `.func` cannot tell which is
 * which. */
static OriginSet side_of(const Pass *pass, const Origins *origins, Provenance value,
                         bool counts_alone) {
    OriginSet all = value.bases & ~origins->windows;
    /* Compilers narrow a difference by narrowing both sides. */
    if (is_index(value))
        all = value.taint & ~origins->windows & ~ELSEWHERE;
    if (!pass->function->is_kernel)
        return all;
    OriginSet pointers = all & origins->pointers & ~ELSEWHERE;
    return pointers || !counts_alone || !(value.traits & IS_UNSCALED) ? pointers : all;
}

static bool can_relate(const Stmt *stmt) {
    Opcode opcode = stmt->mnemonic->opcode;
    bool is_wide = stmt->mnemonic->type.bits == 64;
    return type_is_integer(stmt->mnemonic->type) && stmt->count > 2 &&
           (opcode == OP_SETP || opcode == OP_SUB || opcode == OP_XOR || opcode == OP_MIN ||
            opcode == OP_MAX || (is_wide && (opcode == OP_ADD || opcode == OP_MAD)));
}

static OriginSet related_by(Pass *pass, Origins *origins, const Stmt *stmt) {
    Operands left = operand_at(stmt, 1);
    Operands right = operand_at(stmt, is_opcode(stmt, OP_MAD) ? 3 : 2);
    if (!left.count || !right.count)
        return 0;
    Provenance a = provenance_at(pass, origins, left.items);
    Provenance b = provenance_at(pass, origins, right.items);
    bool subtracts = true;
    if (is_opcode(stmt, OP_MAD)) {
        int64_t factor;
        if (!constant_of(pass, &stmt->operands[2], 64, &factor) || factor != -1)
            return 0;
    } else if (is_opcode(stmt, OP_ADD)) {
        /* `a + ~b` is a difference, and two pointers are added only to subtract a third. */
        subtracts = (a.traits | b.traits) & SUBTRACTS;
        bool has_pointer = !(a.traits & b.traits & MAY_BE_OFFSET) && pass->function->is_kernel;
        if (!(a.traits & b.traits & IS_UNSCALED) || !(subtracts || has_pointer))
            return 0;
    }
    return meeting(side_of(pass, origins, a, subtracts), side_of(pass, origins, b, subtracts));
}

static OriginSet related_by_call(Pass *pass, Origins *origins, const Stmt *call) {
    const Summary *summary = summary_of_call(pass, call);
    Operands arguments = call_parts(call).arguments;
    OriginSet related = 0;
    for (uint32_t i = 0; summary && i < arguments.count && i < 64; i++)
        if (summary->groups_inputs >> i & 1)
            related |= side_of(pass, origins,
                               argument_provenance(pass, origins, &arguments.items[i]), true);
    return related;
}

static void join(Origins *origins, OriginSet set) {
    OriginSet group = 0;
    EACH_BIT (bit, set)
        group |= origins->items[bit].group;
    EACH_BIT (bit, group)
        origins->items[bit].group = group;
}

static void find_pointers(Pass *pass, Origins *origins) {
    EACH_INSTR (stmt, pass->function) {
        const Operand *address = is_opcode(stmt, OP_CVTA) && stmt->count == 2 ? &stmt->operands[1]
                                 : stmt->mnemonic->space <= SPACE_GLOBAL      ? address_of(stmt)
                                                                              : NULL;
        if (address && stmt->mnemonic->space <= SPACE_GLOBAL)
            origins->pointers |= provenance_at(pass, origins, address).bases;
        Operands arguments = is_opcode(stmt, OP_CALL) ? call_parts(stmt).arguments : (Operands){0};
        for (uint32_t i = 0; i < arguments.count; i++)
            origins->pointers |= argument_provenance(pass, origins, &arguments.items[i]).bases;
    }
}

static bool may_be_restricted(const Pass *pass) {
    return pass->function->is_kernel ? pass->optimizer->settings->promises.rules.count ||
                                           (pass->function->annotations & ANNOTATION_RESTRICT)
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
                            : can_relate(stmt)       ? related_by(pass, origins, stmt)
                                                     : 0;
        origins->compared |= related;
        join(origins, related);
    }
    if (pass->function->is_kernel)
        join(origins, unseen ? unseen | ELSEWHERE : 0);
    OriginSet unpromised = origins_of_kind(origins, ORIGIN_WORD) & ~origins->restricted;
    EACH_BIT (bit, unpromised & origins->compared)
        origins->restricted &= ~origins->items[bit].group;
}

bool joins_group(Pass *pass, const Stmt *stmt) {
    if (!may_be_restricted(pass) || !can_relate(stmt))
        return false;
    Origins *origins = origins_of(pass);
    OriginSet related = related_by(pass, origins, stmt);
    /* Two loaded values may prove to be parameters, once their frame is in registers. */
    return lowest_bit(related) != related || (related == ELSEWHERE && origins->escaped) ||
           (related && !pass->function->is_kernel);
}
