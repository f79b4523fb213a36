#include "opt/needs/roles.h"

#include <string.h>

enum { LARGEST_SCALE = 1 << 24 };

Progression constant_behind(Pass *pass, ValueId id) {
    const Value *value = value_of(pass->ssa, id);
    const Stmt *load = value->kind == VALUE_RESULT && !value->input_count ? value->def : NULL;
    Space space = load && is_opcode(load, OP_LD) ? load->mnemonic->space : SPACE_GENERIC;
    if ((space != SPACE_PARAM && space != SPACE_CONST) || !is_plain_access(load) ||
        !pass->function->is_kernel || load->guarded || byte_mask_of(pass->function, load))
        return (Progression){0};
    Progression place = progression_at(scalars_of(pass), address_of(load), load);
    const Symbol *base = place.base;
    uint32_t size = element_size(load);
    place.start += (int32_t)offset_in_load(load, id);
    bool is_sound = place.known && base && !place.loop && !place.generic && base->space == space &&
                    base->role == (space == SPACE_PARAM ? ROLE_INPUT : ROLE_MODULE) &&
                    place.start >= 0 && (uint64_t)place.start + size <= base->size &&
                    base->align >= size && place.start % size == 0 &&
                    can_name(pass->function, base, pass->function->first);
    return is_sound ? place : (Progression){0};
}

/* Threads of one block must take the same version, or they would not meet at its barriers. */
static bool is_same_for_block(const Special *special) {
    return special->max && (special->spread == SAME_FOR_LAUNCH ||
                            strncmp(special->name, "%ctaid.", strlen("%ctaid.")) == 0);
}

static bool can_repeat(const Stmt *def) {
    const Mnemonic *mnemonic = def->mnemonic;
    Opcode opcode = mnemonic->opcode;
    bool is_logic = mnemonic->type.kind == CLASS_PREDICATE;
    return mnemonic->effects.motion == MOTION_PURE && opcode > OP_OTHER && opcode != OP_CVTA &&
           opcode != OP_MAPA && !def->guarded && !def->is_fact &&
           (opcode != OP_CVT || type_is_integer(mnemonic->source_type)) &&
           (is_logic ||
            is_integer_op(def, opcode, mnemonic->least_operands, MOD_LO | MOD_HI | MOD_WIDE));
}

static void find_depth(Pass *pass, ValueRole *roles, ValueId id) {
    const Stmt *def = definition_of(pass->ssa, id);
    Type type = value_of(pass->ssa, id)->reg->type;
    ValueRole role = roles[id];
    if (!type_is_integer(type) && type.kind != CLASS_PREDICATE)
        return;
    role.depth = 1;
    if (constant_behind(pass, id).base) {
        role.is_no_size = role.may_point;
        if (type_is_integer(value_of(pass->ssa, id)->def->mnemonic->type) && type.bits >= 16)
            roles[id] = role;
        return;
    }
    if (!def || !can_repeat(def) || type.bits == 8 || type.bits > 64)
        return;
    bool multiplies =
        (is_opcode(def, OP_MUL) || is_opcode(def, OP_MAD)) && (def->mnemonic->modifiers & MOD_LO);
    role.is_no_size =
        (is_opcode(def, OP_XOR) || is_opcode(def, OP_NEG) || is_opcode(def, OP_NOT)) &&
        type.bits > 1;
    for (const Operand *in = def->operands + 1; in < def->operands + def->count; in++) {
        if (in->kind == OPERAND_INTEGER) {
            role.is_no_size |= multiplies && (in->number < 0 || in->number > LARGEST_SCALE);
        } else if (is_plain_register(in) && roles[in->value].depth) {
            role.differs_by_block |= roles[in->value].differs_by_block;
            role.is_no_size |= roles[in->value].is_no_size && type.bits > 1;
            role.depth =
                roles[in->value].depth < role.depth ? role.depth : roles[in->value].depth + 1;
        } else if (in->kind != OPERAND_SPECIAL || !is_same_for_block(in->special)) {
            return;
        } else {
            role.differs_by_block |= in->special->spread != SAME_FOR_LAUNCH;
        }
    }
    if (role.depth <= LONGEST_CHAIN)
        roles[id] = role;
}

typedef struct AddressWalk {
    Pass *pass;
    ValueRole *roles;
    LIST(ValueId) work;
} AddressWalk;

static void visit(AddressWalk *walk, ValueId id, bool may_point) {
    ValueRole *role = &walk->roles[id];
    may_point = may_point && id && value_of(walk->pass->ssa, id)->reg->type.bits == 64;
    if (!id || (role->is_in_address && role->may_point >= may_point))
        return;
    role->is_in_address = true;
    role->may_point = may_point;
    PUSH(walk->pass->scratch, walk->work, id);
}

static bool keeps_pointer(const Stmt *def, uint32_t index) {
    Opcode opcode = def->mnemonic->opcode;
    return opcode == OP_MOV || opcode == OP_CVTA || opcode == OP_ADD || opcode == OP_SELP ||
           opcode == OP_AND || opcode == OP_OR || (opcode == OP_SUB && index == 1) ||
           (opcode == OP_MAD && index == 3);
}

static void find_addresses(Pass *pass, ValueRole *roles) {
    AddressWalk walk = {pass, roles};
    EACH_INSTR (stmt, pass->function)
        EACH_OPERAND (operand, stmt)
            if (operand->kind == OPERAND_REGISTER && (operand->flags & IN_BRACKETS)) {
                roles[operand->value].is_address = true;
                visit(&walk, operand->value, true);
            }
    while (walk.work.count) {
        ValueId id = POP(walk.work);
        const Value *value = value_of(pass->ssa, id);
        const Stmt *def = definition_of(pass->ssa, id);
        for (uint32_t i = 0; i < value->input_count; i++)
            visit(&walk, value->inputs[i], roles[id].may_point);
        if (!def || def->mnemonic->effects.motion != MOTION_PURE)
            continue;
        /* What is added to a converted address is an offset. */
        bool has_base = false;
        for (uint32_t i = 1; is_opcode(def, OP_ADD) && i < def->count; i++) {
            const Stmt *made = is_plain_register(&def->operands[i])
                                   ? definition_of(pass->ssa, def->operands[i].value)
                                   : NULL;
            has_base |= made && is_opcode(made, OP_CVTA);
        }
        for (uint32_t i = 1; i < def->count; i++)
            if (is_plain_register(&def->operands[i]))
                visit(&walk, def->operands[i].value,
                      is_opcode(def, OP_CVTA) ||
                          (roles[id].may_point && !has_base && keeps_pointer(def, i)));
    }
}

ValueRole *roles_of(Pass *pass) {
    if (pass->analyses.roles)
        return pass->analyses.roles;
    ValueRole *roles = pass->analyses.roles = NEW_ARRAY(pass->arena, ValueRole, pass->ssa->count);
    find_addresses(pass, roles);
    for (ValueId id = 1; id < pass->ssa->count; id++)
        find_depth(pass, roles, id);
    return roles;
}
