/* Opening a function for a pass, and what a pass reports. */
#include "opt/pass.h"

#include <string.h>

FunctionRecord *record_of(Optimizer *optimizer, const Function *function) {
    Arena *arena = &optimizer->module->arena;
    while (optimizer->records.count <= function->id)
        PUSH(arena, optimizer->records, NEW(arena, FunctionRecord));
    return optimizer->records.items[function->id];
}

bool pass_open(Pass *pass, Optimizer *optimizer, Function *function, Arena *arena) {
    *pass = (Pass){.optimizer = optimizer,
                   .module = optimizer->module,
                   .function = function,
                   .arena = arena,
                   .scratch = arena,
                   .assumptions = promises_assumptions(&optimizer->settings->promises, function)};
    if (!function->first || function->unknown)
        return false;
    pass->cfg = cfg_build(arena, function);
    pass->ssa = ssa_build(arena, pass->cfg);
    return pass->ssa != NULL;
}

bool is_final(const Optimizer *optimizer, const Function *callee) {
    return callee && callee->first && !callee->unknown && !callee->is_kernel &&
           (callee->symbol->linkage != LINKAGE_WEAK ||
            (optimizer->settings->promises.assumptions & ASSUME_ONE_DEFINITION));
}

bool never_recurses(const Optimizer *optimizer, const Function *function) {
    while (function->id >= optimizer->calls->count)
        function = function->clone_of;
    return optimizer->calls->nodes[function->id].never_recurses;
}

Site site_of(const Function *function, const Stmt *stmt) {
    const Stmt *location = location_of(function, stmt);
    return (Site){stmt != NULL, stmt ? stmt->span.begin : 0,
                  location ? *location->location : (SourceLocation){0}};
}

void add_remark(Optimizer *optimizer, Remark remark) {
    Arena *arena = &optimizer->module->arena;
    remark.text = arena_string(arena, remark.text, strlen(remark.text));
    PUSH(arena, optimizer->report->remarks, remark);
}

bool begin_rewrite(Pass *pass, const Stmt *at, const char *what) {
    Optimizer *optimizer = pass->optimizer;
    if (optimizer->rewrites >= optimizer->settings->max_rewrites)
        return false;
    optimizer->rewrites++;
    pass->applied++;
    pass->changed = pass->function->changed = true;
    if (optimizer->settings->remarks)
        add_remark(optimizer, (Remark){REMARK_APPLIED, what, pass->info, pass->function,
                                       .at = site_of(pass->function, at)});
    return true;
}

bool join_rewrite(Pass *pass, bool *begun, const Stmt *at, const char *what) {
    if (!*begun)
        return *begun = begin_rewrite(pass, at, what);
    pass->applied++;
    return true;
}

void remark_missed(Pass *pass, const Stmt *at, const char *why, const Stmt *cause) {
    Missed *missed = pass->missed;
    const Stmt *fallback = pass->function->fallback;
    if (fallback && at->index >= fallback->index)
        return;
    missed->count++;
    if (!pass->optimizer->settings->remarks)
        return;
    Remark remark = {REMARK_MISSED,
                     arena_string(missed->arena, why, strlen(why)),
                     pass->info,
                     pass->function,
                     site_of(pass->function, at),
                     site_of(pass->function, cause)};
    PUSH(missed->arena, missed->remarks, remark);
}
