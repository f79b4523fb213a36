/* A private copy of a function. Its statements keep their spans, so it prints with the original's
 * comments and layout. */
#include "opt/edit.h"

#include <string.h>

bool can_clone(const Function *function) {
    for (uint32_t i = 0; i < function->symbols.count; i++) {
        Space space = function->symbols.items[i]->space;
        if (space != SPACE_REG && space != SPACE_PARAM && space != SPACE_LOCAL)
            return false;
    }
    return true;
}

static Symbol *own_symbol(const Function *clone, Symbol *symbol) {
    return symbol && symbol->role != ROLE_MODULE ? clone->symbols.items[symbol->id] : symbol;
}

static SymbolList own_symbols(Function *clone, SymbolList symbols) {
    SymbolList copies = {0};
    for (uint32_t i = 0; i < symbols.count; i++)
        PUSH(clone->arena, copies, own_symbol(clone, symbols.items[i]));
    return copies;
}

static void copy_names(Function *clone, const Function *original) {
    Arena *arena = clone->arena;
    for (uint32_t i = 0; i < original->symbols.count; i++)
        PUSH(arena, clone->symbols, arena_copy(arena, original->symbols.items[i], sizeof(Symbol)));
    for (uint32_t i = 0; i < clone->symbols.count; i++)
        clone->symbols.items[i]->next = own_symbol(clone, clone->symbols.items[i]->next);
    for (uint32_t i = 0; i < original->registers.count; i++) {
        const Register *old = original->registers.items[i];
        Register *reg = register_create(clone, own_symbol(clone, old->symbol), old->index);
        reg->pinned = old->pinned;
        if (old->symbol->reg)
            reg->symbol->reg = reg;
    }
    for (uint32_t i = 0; i < original->labels.count; i++)
        PUSH(arena, clone->labels, arena_copy(arena, original->labels.items[i], sizeof(Label)));
    for (uint32_t i = 0; i < original->scopes.count; i++)
        PUSH(arena, clone->scopes, original->scopes.items[i]);
    clone->inputs = own_symbols(clone, original->inputs);
    clone->results = own_symbols(clone, original->results);
    clone->fresh = own_symbols(clone, original->fresh);
}

static void copy_statement(Function *clone, const Stmt *old) {
    Stmt *stmt = arena_copy(clone->arena, old, sizeof *old);
    stmt->prev = clone->last;
    stmt->next = NULL;
    *(clone->last ? &clone->last->next : &clone->first) = stmt;
    clone->last = stmt;
    stmt->operands =
        arena_copy(clone->arena, old->operands, (old->count + old->guarded) * sizeof(Operand));
    EACH_OPERAND (operand, stmt) {
        if (operand->kind == OPERAND_REGISTER)
            operand->reg = clone->registers.items[operand->reg->id];
        else if (operand->kind == OPERAND_SYMBOL)
            operand->symbol = own_symbol(clone, operand->symbol);
        else if (operand->kind == OPERAND_LABEL)
            operand->label = clone->labels.items[operand->label->id];
    }
    if (stmt->kind == STMT_LABEL || stmt->kind == STMT_TABLE) {
        stmt->label = clone->labels.items[old->label->id];
        stmt->label->stmt = stmt;
    } else if (stmt->kind == STMT_DECLARATION) {
        stmt->symbol = own_symbol(clone, old->symbol);
        for (Symbol *symbol = stmt->symbol; symbol; symbol = symbol->next)
            symbol->declaration = stmt;
    }
}

static Stmt *add_item(Module *module, Stmt *after, StmtKind kind, Function *function) {
    Stmt *item = NEW(&module->arena, Stmt);
    *item = (Stmt){.prev = after,
                   .next = after->next,
                   .function = function,
                   .span = {after->span.end, after->span.end},
                   .kind = kind};
    *(after->next ? &after->next->prev : &module->last) = item;
    after->next = item;
    return item;
}

static Name *unused_name(Module *module, const Function *original) {
    const char *text = arena_format(&module->arena, "%s$generic", function_name(original));
    for (uint32_t n = module->functions.count; name_find(module, text, strlen(text)); n++)
        text = arena_format(&module->arena, "%s$generic%u$", function_name(original), n);
    return name_intern(module, text, strlen(text));
}

/* The definition follows the original's, whose names it uses; the prototype precedes every body. */
Function *clone_function(Module *module, Function *original) {
    Function *clone = function_create(module, unused_name(module, original));
    clone->is_defined = clone->changed = true;
    clone->clone_of = original;
    clone->has_locations = original->has_locations;
    clone->has_calls = original->has_calls;
    clone->hides_module_names = original->hides_module_names;
    clone->annotations = original->annotations;
    clone->span = original->span;
    clone->directives = original->directives;
    clone->convention = original->convention;
    copy_names(clone, original);
    EACH_STMT (stmt, original)
        copy_statement(clone, stmt);
    clone->definition = add_item(module, original->definition, STMT_FUNCTION, clone);
    Stmt *before = module->first;
    while (before->next->kind != STMT_FUNCTION && before->next->kind != STMT_PROTOTYPE)
        before = before->next;
    add_item(module, before, STMT_PROTOTYPE, clone);
    return clone;
}
