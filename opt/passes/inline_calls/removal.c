#include "opt/passes/inline_calls/removal.h"

#include <string.h>

/* DWARF names functions and their labels; a table of strings names neither. */
static bool has_debug_information(const Module *module) {
    static const char word[] = ".debug_info";
    for (const Stmt *item = module->first; item; item = item->next)
        for (uint32_t at = item->span.begin;
             item->kind == STMT_DIRECTIVE && at + strlen(word) <= item->span.end; at++)
            if (memcmp(module->source + at, word, strlen(word)) == 0)
                return true;
    return false;
}

static bool is_called(const CallGraph *graph, const Function *function) {
    EACH_OF (site, graph->nodes[function->id].sites)
        if (site->caller->first)
            return true;
    return false;
}

static bool may_go(Optimizer *optimizer, const Function *function) {
    return record_of(optimizer, function)->was_inlined && has_only_known_callers(function) &&
           !is_called(optimizer->calls, function);
}

/* Callers go first, since their calls go with them. */
void remove_inlined_functions(Optimizer *optimizer) {
    Module *module = optimizer->module;
    FunctionList functions = optimizer->calls->bottom_up;
    bool any = false;
    for (uint32_t i = functions.count; i-- > 0;) {
        Function *function = functions.items[i];
        if (!may_go(optimizer, function))
            continue;
        if (!any && has_debug_information(module))
            return;
        any = true;
        function->first = function->last = NULL;
        function->has_calls = false;
        function->is_removed = true;
    }
    for (Stmt *item = module->first; any && item; item = item->next)
        if (item->kind >= STMT_DIRECTIVE && item->function && item->function->is_removed)
            item->kind = STMT_REMOVED;
    optimizer->has_lost_functions |= any;
}
