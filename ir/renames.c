#include "ir/renames.h"

Renames no_renames(Arena *arena, const Function *function) {
    return (Renames){NEW_ARRAY(arena, Symbol *, function->symbols.count),
                     NEW_ARRAY(arena, Register *, function->registers.count),
                     NEW_ARRAY(arena, Label *, function->labels.count)};
}

Symbol *renamed(const Renames *renames, Symbol *symbol) {
    Symbol *copy = symbol && symbol->role != ROLE_MODULE ? renames->symbols[symbol->id] : NULL;
    return copy ? copy : symbol;
}

void rename_in(Function *function, const Renames *renames, Stmt *stmt) {
    stmt->operands = arena_copy(function->arena, stmt->operands,
                                (stmt->count + stmt->guarded) * sizeof(Operand));
    EACH_OPERAND (operand, stmt) {
        operand->value = 0;
        if (operand->kind == OPERAND_REGISTER && renames->registers[operand->reg->id])
            operand->reg = renames->registers[operand->reg->id];
        else if (operand->kind == OPERAND_LABEL && renames->labels[operand->label->id])
            operand->label = renames->labels[operand->label->id];
        else if (operand->kind == OPERAND_SYMBOL)
            operand->symbol = renamed(renames, operand->symbol);
    }
    if (stmt->kind == STMT_LABEL || stmt->kind == STMT_TABLE) {
        stmt->label = renames->labels[stmt->label->id];
        stmt->label->stmt = stmt;
        stmt->label->scope = stmt->scope;
    } else if (stmt->kind == STMT_DECLARATION) {
        stmt->symbol = renamed(renames, stmt->symbol);
        for (Symbol *symbol = stmt->symbol; symbol; symbol = symbol->next) {
            symbol->next = renamed(renames, symbol->next);
            symbol->declaration = stmt;
            symbol->scope = stmt->scope;
        }
    }
}

void copy_symbol(Function *to, Renames *renames, const Symbol *symbol) {
    Symbol *copy = renames->symbols[symbol->id] = arena_copy(to->arena, symbol, sizeof *symbol);
    copy->id = to->symbols.count;
    PUSH(to->arena, to->symbols, copy);
}

void copy_register(Function *to, Renames *renames, const Register *reg) {
    Register *copy = register_create(to, renamed(renames, reg->symbol), reg->index);
    copy->pinned = reg->pinned;
    copy->symbol->reg = reg->symbol->reg ? copy : NULL;
    renames->registers[reg->id] = copy;
}

void copy_label(Function *to, Renames *renames, const Label *label) {
    Label *copy = renames->labels[label->id] = arena_copy(to->arena, label, sizeof *label);
    copy->id = to->labels.count;
    PUSH(to->arena, to->labels, copy);
}

Stmt *add_renamed_copy(Builder *at, Stmt *place, const Renames *renames, const Stmt *stmt) {
    Function *function = at->function;
    if (stmt->kind == STMT_OPEN) {
        PUSH(function->arena, function->scopes, place->scope);
        place->scope = function->scopes.count - 1;
    }
    Stmt *copy = add_statement(at, *stmt);
    copy->edited |=
        stmt->kind == STMT_INSTR || stmt->kind == STMT_LABEL || stmt->kind == STMT_TABLE;
    rename_in(function, renames, copy);
    if (stmt->kind == STMT_CLOSE)
        place->scope = function->scopes.items[place->scope];
    return copy;
}
