#include "check/trials/renaming.h"

#include "check/exec/value.h"

#include <string.h>

static uint64_t mix_text(uint64_t hash, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (uint8_t)text[i]) * 0x100000001b3U;
    return mix(hash, length);
}

static uint64_t mix_string(uint64_t hash, const char *text) {
    return mix_text(hash, text, strlen(text));
}

static bool may_be_renamed(const Symbol *symbol) {
    return symbol->role != ROLE_MODULE && !symbol->has_initializer;
}

static const char *name_of(const Symbol *symbol) {
    bool is_alias = symbol->space == SPACE_CODE && symbol->function->alias_of;
    return is_alias ? function_name(symbol->function->alias_of) : symbol->name->text;
}

static uint64_t mix_leaf(uint64_t hash, const Module *module, const Operand *leaf, bool names) {
    hash =
        mix(hash, (uint64_t)(leaf->flags & ~(IS_READ | IS_WRITTEN | PLUS_ZERO)) << 8 | leaf->kind);
    hash = mix(hash, (uint64_t)leaf->number);
    if (leaf->selector)
        hash = mix_string(hash, module->selectors.items[leaf->selector - 1]->text);
    switch (leaf->kind) {
    case OPERAND_REGISTER:
        return names ? mix(mix_string(hash, leaf->reg->symbol->name->text), leaf->reg->index)
                     : hash;
    case OPERAND_SYMBOL:
        return names ? mix_string(hash, name_of(leaf->symbol)) : hash;
    case OPERAND_SPECIAL:
        return mix_string(hash, leaf->special->name);
    case OPERAND_UNKNOWN:
        return mix_string(hash, leaf->unknown->text);
    default:
        return hash;
    }
}

uint64_t instr_token(const Module *module, const ExecInstr *instr, Likeness likeness) {
    const Stmt *stmt = instr->stmt;
    ExecAction action = instr->operation.action;
    if (stmt->kind != STMT_INSTR)
        return 1;
    const char *text = stmt->mnemonic->text;
    /* Besides its opcode, a control instruction has only `.uni`, which is judged apart. */
    bool is_bare = likeness == ALIKE_IN_OPCODE || (action >= DO_BRA && action <= DO_RET);
    uint64_t hash = mix_text(0, text, is_bare ? strcspn(text, ".") : stmt->mnemonic->length);
    for (uint32_t i = 0; likeness != ALIKE_IN_OPCODE && i < stmt->count; i++) {
        const Operand *leaf = &stmt->operands[i];
        hash = mix_leaf(hash, module, leaf, likeness == ALIKE_IN_NAMES);
        if (leaf->kind == OPERAND_LABEL && action == DO_UNSUPPORTED)
            hash = mix_string(hash, leaf->label->name->text);
    }
    if (likeness == ALIKE_IN_NAMES && stmt->guarded) {
        Operand guard = *guard_of(stmt);
        guard.flags = 0;
        hash = mix_leaf(hash, module, &guard, true);
    }
    return hash | 2;
}

static bool declared_alike(const Symbol *a, const Symbol *b) {
    if (a->space != b->space || a->space == SPACE_CODE)
        return a->space == b->space;
    if (a->space == SPACE_REG)
        return a->type.bits == b->type.bits && a->vector == b->vector;
    /* `array[i]` is scaled by the type. */
    return a->size == b->size && a->align == b->align && a->type.bits == b->type.bits &&
           a->vector == b->vector && a->has_initializer == b->has_initializer;
}

static const Symbol *symbol_in(const Operand *leaf) {
    if (leaf->kind == OPERAND_REGISTER)
        return leaf->reg->symbol;
    return leaf->kind == OPERAND_SYMBOL ? leaf->symbol : NULL;
}

static uint32_t number_of(const RoutineRenaming *renaming, unsigned side, const Operand *leaf) {
    if (leaf->kind == OPERAND_REGISTER)
        return leaf->reg->id;
    return renaming->functions[side]->registers.count + leaf->symbol->id;
}

static bool is_formal(const Symbol *symbol) {
    return symbol->role == ROLE_INPUT || symbol->role == ROLE_RESULT;
}

static bool could_pair(const Operand *first, const Operand *second) {
    const Symbol *a = symbol_in(first);
    const Symbol *b = symbol_in(second);
    return a && first->kind == second->kind && declared_alike(a, b) && a->role == b->role &&
           (!is_formal(a) || a->position == b->position);
}

RoutineRenaming renaming_create(Arena *arena, const Function *first, const Function *second) {
    RoutineRenaming renaming = {.functions = {first, second}};
    for (unsigned side = 0; side < 2; side++) {
        const Function *function = renaming.functions[side];
        renaming.partners[side] =
            NEW_ARRAY(arena, uint32_t, function->registers.count + function->symbols.count + 1);
    }
    return renaming;
}

void renaming_extend(RoutineRenaming *renaming, const Operand *first, const Operand *second) {
    if (!could_pair(first, second) || !may_be_renamed(symbol_in(first)))
        return;
    uint32_t one = number_of(renaming, 0, first);
    uint32_t other = number_of(renaming, 1, second);
    if (renaming->partners[0][one] || renaming->partners[1][other])
        return;
    renaming->partners[0][one] = 1 + other;
    renaming->partners[1][other] = 1 + one;
}

bool renaming_agrees(const RoutineRenaming *renaming, const Operand *first, const Operand *second) {
    if (!symbol_in(first))
        return first->kind == second->kind;
    if (!could_pair(first, second))
        return false;
    if (!may_be_renamed(symbol_in(first)))
        return strcmp(name_of(first->symbol), name_of(second->symbol)) == 0;
    return renaming->partners[0][number_of(renaming, 0, first)] ==
           1 + number_of(renaming, 1, second);
}
