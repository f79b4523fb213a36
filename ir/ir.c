#include "ir/ir.h"

#include "ir/limits.h"

enum { NAMES_IN_SMALL_MODULE = 256 };

Module *module_create(Heap *heap, const char *source, Span text) {
    Arena arena = {.heap = heap};
    Module *module = NEW(&arena, Module);
    *module = (Module){.arena = arena,
                       .bodies = {.heap = heap},
                       .source = source,
                       .text = text,
                       .address_bits = 32};
    table_reserve(&module->arena, &module->names, NAMES_IN_SMALL_MODULE);
    return module;
}

Function *function_create(Module *module, Name *name) {
    Function *function = NEW(&module->arena, Function);
    Symbol *symbol = NEW(&module->arena, Symbol);
    *symbol = (Symbol){.name = name,
                       .space = SPACE_CODE,
                       .vector = 1,
                       .id = module->symbols.count,
                       .function = function};
    PUSH(&module->arena, module->symbols, symbol);
    function->symbol = symbol;
    function->module = module;
    function->id = module->functions.count;
    function->arena = &module->bodies;
    PUSH(&module->arena, module->functions, function);
    return function;
}

void function_forget_body(Function *function) {
    *function = (Function){.symbol = function->symbol,
                           .module = function->module,
                           .id = function->id,
                           .is_kernel = function->is_kernel,
                           .is_defined = function->is_defined,
                           .address_taken = function->address_taken,
                           .annotations = function->annotations,
                           .definition = function->definition,
                           .span = function->span,
                           .printed = function->printed,
                           .printed_length = function->printed_length};
}

Register *register_create(Function *function, Symbol *symbol, uint32_t index) {
    Register *reg = arena_take(function->arena, sizeof *reg);
    *reg = (Register){
        .symbol = symbol, .index = index, .id = function->registers.count, .type = symbol->type};
    PUSH(function->arena, function->registers, reg);
    return reg;
}

Operands operand_at(const Stmt *stmt, unsigned position) {
    uint32_t begin = 0;
    for (uint32_t end = 1; end <= stmt->count; end++) {
        if (end < stmt->count && (stmt->operands[end].flags & CONTINUES))
            continue;
        if (position-- == 0)
            return (Operands){stmt->operands + begin, end - begin};
        begin = end;
    }
    return (Operands){stmt->operands + stmt->count, 0};
}

static Operands list_at(const Stmt *stmt, unsigned position) {
    Operands list = operand_at(stmt, position);
    if (list.count && (!(list.items->flags & IN_PARENTHESES) || list.items->kind == OPERAND_NONE))
        list.count = 0;
    return list;
}

Call call_parts(const Stmt *call) {
    unsigned position = call->count && (call->operands->flags & IN_PARENTHESES);
    Call parts = {.results = list_at(call, 0), .arguments = list_at(call, position + 1)};
    Operands target = operand_at(call, position);
    if (target.count != 1)
        return parts;
    parts.target = target.items;
    if (parts.target->kind == OPERAND_SYMBOL && parts.target->symbol->function) {
        Function *callee = parts.target->symbol->function;
        bool replaceable = callee->symbol->linkage == LINKAGE_WEAK;
        parts.callee = callee->alias_of && !replaceable ? callee->alias_of : callee;
    }
    return parts;
}

void assign_roles(Stmt *stmt) {
    Results results = stmt->mnemonic->effects.results;
    bool in_result = results == RESULTS_FIRST;
    stmt->reads_changing = false;
    if (stmt->mnemonic->opcode == OP_CALL)
        in_result = stmt->count && (stmt->operands->flags & IN_PARENTHESES);
    for (uint32_t i = 0; i < stmt->count; i++) {
        Operand *operand = &stmt->operands[i];
        in_result &= i == 0 || (operand->flags & CONTINUES);
        operand->flags &= ~(IS_READ | IS_WRITTEN);
        if (operand->kind != OPERAND_REGISTER) {
            stmt->reads_changing |= operand->kind == OPERAND_SPECIAL && !operand->special->fixed;
            continue;
        }
        if (operand->flags & (IN_BRACKETS | AS_INDEX)) {
            operand->flags |= IS_READ;
        } else if (results <= RESULTS_LATE) {
            operand->flags |= IS_READ | IS_WRITTEN;
            operand->reg->pinned |= results == RESULTS_LATE;
        } else if (in_result) {
            operand->flags |= operand->selector ? IS_READ | IS_WRITTEN : IS_WRITTEN;
        } else {
            operand->flags |= IS_READ;
        }
    }
    if (stmt->guarded && guard_of(stmt)->kind == OPERAND_REGISTER)
        guard_of(stmt)->flags |= IS_READ;
}

const Stmt *location_of(const Function *function, const Stmt *stmt) {
    for (int steps = 0; function->has_locations && stmt && steps < FARTHEST_LOC;
         steps++, stmt = stmt->prev)
        if (stmt->kind == STMT_LOC && stmt->location->line)
            return stmt;
    return NULL;
}

bool scope_encloses(const Function *function, uint32_t outer, uint32_t inner) {
    while (inner > outer)
        inner = function->scopes.items[inner];
    return inner == outer;
}
