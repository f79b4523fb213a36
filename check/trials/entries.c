#include "check/trials/entries.h"

#include "check/exec/symbols.h"

typedef struct UseWalk {
    Arena *arena;
    bool *reached; /* by Symbol.id */
    LIST(const Symbol *) pending;
} UseWalk;

static void reach(UseWalk *walk, const Symbol *symbol) {
    if (symbol->role != ROLE_MODULE || walk->reached[symbol->id])
        return;
    walk->reached[symbol->id] = true;
    PUSH(walk->arena, walk->pending, symbol);
}

static void reach_uses(UseWalk *walk, const Symbol *symbol) {
    for (uint32_t i = 0; i < symbol->init.count; i++)
        if (symbol->init.items[i].kind == INIT_VALUE &&
            symbol->init.items[i].value.kind == OPERAND_SYMBOL)
            reach(walk, symbol->init.items[i].value.symbol);
    if (symbol->space != SPACE_CODE)
        return;
    if (symbol->function->alias_of)
        reach(walk, symbol->function->alias_of->symbol);
    EACH_INSTR (stmt, symbol->function) {
        EACH_OPERAND (operand, stmt) {
            if (operand->kind == OPERAND_SYMBOL)
                reach(walk, operand->symbol);
        }
    }
}

static bool is_exported(const Function *function) {
    return function->is_kernel || function->symbol->linkage != LINKAGE_PRIVATE;
}

static bool is_kernel(const Function *function) {
    return function->is_kernel;
}

static bool is_any(const Function *function) {
    (void)function;
    return true;
}

/* What the functions that pass `is_root` use, directly or not. */
static const bool *used_by(Arena *arena, const Module *module, bool (*is_root)(const Function *)) {
    UseWalk walk = {.arena = arena, .reached = NEW_ARRAY(arena, bool, module->symbols.count + 1)};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Symbol *root = module->functions.items[i]->symbol;
        if (!is_root(root->function))
            continue;
        /* A function that only calls itself is still unused. */
        bool was_reached = walk.reached[root->id];
        walk.reached[root->id] = true;
        reach_uses(&walk, root);
        walk.reached[root->id] = was_reached;
        while (walk.pending.count)
            reach_uses(&walk, POP(walk.pending));
    }
    return walk.reached;
}

FunctionList check_entries(Arena *arena, const Module *before, const Module *after,
                           const LaunchList *launches) {
    const bool *run_before = used_by(arena, before, is_kernel);
    const bool *run_after = used_by(arena, after, is_kernel);
    const bool *called = used_by(arena, before, is_any);
    FunctionList entries = {0};
    for (uint32_t i = 0; i < before->functions.count; i++) {
        Function *function = before->functions.items[i];
        const Symbol *twin = find_module_symbol(after, function_name(function));
        uint32_t id = function->symbol->id;
        /* A private function may be fitted to its callers, so it is run only through them. */
        bool is_entry = is_exported(function) ? !run_before[id] || !twin || !run_after[twin->id]
                                              : !called[id] && twin;
        for (uint32_t n = 0; n < launches->count; n++)
            is_entry |= find_module_symbol(before, launches->items[n].kernel) == function->symbol;
        if (function->first && (function->is_kernel || is_entry))
            PUSH(arena, entries, function);
    }
    return entries;
}
