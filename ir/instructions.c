#include "ir/instructions.h"

#include <string.h>

bool is_integer_op(const Stmt *stmt, Opcode opcode, uint32_t count, uint32_t allowed) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    if (mnemonic->opcode != opcode || stmt->count != count || !type_is_integer(mnemonic->type) ||
        mnemonic->type.bits > 64 || mnemonic->vector != 1 || (mnemonic->modifiers & ~allowed))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (stmt->operands[i].flags & (CONTINUES | IN_BRACKETS | IN_BRACES | MINUS))
            return false;
    return true;
}

const Operand *copy_source(const Stmt *stmt) {
    if (!is_opcode(stmt, OP_MOV) || stmt->count != 2 || stmt->mnemonic->vector != 1)
        return NULL;
    unsigned flags = stmt->operands[0].flags | stmt->operands[1].flags;
    return flags & (CONTINUES | IN_BRACKETS | IN_BRACES | MINUS | NEGATED) ? NULL
                                                                           : &stmt->operands[1];
}

Operand *address_of(const Stmt *stmt) {
    Effects effects = stmt->mnemonic->effects;
    if (effects.memory < MEMORY_UPDATES || effects.memory == MEMORY_NONE)
        return NULL;
    Operands address = operand_at(stmt, effects.address);
    if (address.count != 1 || (address.items->flags & ~(IS_READ | PLUS_ZERO)) != IN_BRACKETS ||
        address.items->selector)
        return NULL;
    return address.items;
}

Operands data_of(const Stmt *stmt) {
    return operand_at(stmt, stmt->mnemonic->opcode == OP_ST);
}

uint32_t offset_in_load(const Stmt *load, ValueId result) {
    uint32_t element = 0;
    while (load->operands[element].value != result)
        element++;
    return element * element_size(load);
}

/* A vector takes literals that `mov` would refuse. */
static bool is_literal_of(const Operand *operand, Type type) {
    if (operand->kind == OPERAND_INTEGER)
        return type.kind != CLASS_FLOAT;
    return (operand->kind == OPERAND_F32 || operand->kind == OPERAND_F64) &&
           (type.kind == CLASS_FLOAT || type.bits == (operand->kind == OPERAND_F32 ? 32 : 64));
}

bool is_plain_access(const Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    if ((mnemonic->opcode != OP_LD && mnemonic->opcode != OP_ST) ||
        mnemonic->effects.order != ORDER_NONE || mnemonic->type.kind < CLASS_BITS ||
        mnemonic->type.kind > CLASS_FLOAT || mnemonic->type.bits > 64 ||
        stmt->count != mnemonic->vector + 1U)
        return false;
    const Operand *address = address_of(stmt);
    if (!address || (address->kind == OPERAND_REGISTER && address->reg->pinned))
        return false;
    Operands data = data_of(stmt);
    EACH_OF (element, data) {
        if (element->kind == OPERAND_REGISTER) {
            /* A register wider than a float type is extended by no documented rule. */
            unsigned bits = element->reg->type.bits;
            if (!is_plain_register(element) || bits > 64 || bits < mnemonic->type.bits ||
                (bits > mnemonic->type.bits &&
                 (mnemonic->type.kind == CLASS_FLOAT || !type_is_integer(element->reg->type))))
                return false;
        } else if (element->kind != OPERAND_SINK && !is_literal_of(element, mnemonic->type)) {
            return false;
        }
    }
    return data.count == mnemonic->vector;
}

bool is_removable(const Stmt *stmt) {
    if (stmt->mnemonic->effects.motion < MOTION_REMOVABLE || stmt->reads_changing || stmt->is_fact)
        return false;
    EACH_OPERAND (operand, stmt)
        if (operand->kind == OPERAND_REGISTER && operand->reg->pinned)
            return false;
    return true;
}

bool is_float_arithmetic(const Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    bool computes = mnemonic->opcode == OP_ADD || mnemonic->opcode == OP_SUB ||
                    mnemonic->opcode == OP_MUL || mnemonic->opcode == OP_MAD ||
                    mnemonic->opcode == OP_FMA || mnemonic->opcode == OP_DIV ||
                    mnemonic->opcode == OP_SETP;
    return computes && mnemonic->type.kind >= CLASS_FLOAT;
}

bool is_pragma(const Function *function, const Stmt *stmt, const char *word) {
    if (stmt->kind != STMT_PRAGMA)
        return false;
    size_t length = strlen(word);
    for (uint32_t at = stmt->span.begin; at + length < stmt->span.end; at++)
        if (memcmp(function->module->source + at, word, length) == 0)
            return true;
    return false;
}

Stmt *byte_mask_of(const Function *function, const Stmt *stmt) {
    Stmt *before = stmt->prev;
    while (before && before->kind == STMT_LOC)
        before = before->prev;
    if (before && stmt->kind == STMT_INSTR && is_pragma(function, before, "used_bytes_mask"))
        return before;
    return NULL;
}
