#include "ir/clone_function.h"

#include "ir/names.h"
#include "ir/renames.h"

#include <string.h>

bool can_clone_function(const Function *function) {
    EACH_POINTER (symbol, function->symbols) {
        Space space = symbol->space;
        if (space != SPACE_REG && space != SPACE_PARAM && space != SPACE_LOCAL)
            return false;
    }
    return true;
}

static SymbolList renamed_list(Function *clone, const Renames *renames, SymbolList symbols) {
    SymbolList copies = {0};
    for (uint32_t i = 0; i < symbols.count; i++)
        PUSH(clone->arena, copies, renamed(renames, symbols.items[i]));
    return copies;
}

static void copy_body(Function *clone, const Function *original) {
    Renames renames = no_renames(clone->arena, original);
    EACH_POINTER (symbol, original->symbols)
        copy_symbol(clone, &renames, symbol);
    EACH_POINTER (reg, original->registers)
        copy_register(clone, &renames, reg);
    EACH_POINTER (label, original->labels)
        copy_label(clone, &renames, label);
    for (uint32_t i = 0; i < original->scopes.count; i++)
        PUSH(clone->arena, clone->scopes, original->scopes.items[i]);
    clone->inputs = renamed_list(clone, &renames, original->inputs);
    clone->results = renamed_list(clone, &renames, original->results);
    clone->fresh = renamed_list(clone, &renames, original->fresh);
    EACH_STMT (old, original) {
        Stmt *stmt = arena_copy(clone->arena, old, sizeof *old);
        stmt->prev = clone->last;
        stmt->next = NULL;
        *(clone->last ? &clone->last->next : &clone->first) = stmt;
        clone->last = stmt;
        rename_in(clone, &renames, stmt);
    }
}

static Stmt *add_item(Module *module, Stmt *after, StmtKind kind, Function *function) {
    Stmt *item = NEW(&module->arena, Stmt);
    *item = (Stmt){.prev = after,
                   .next = after->next,
                   .function = function,
                   .span = {after->span.end, after->span.end},
                   .index = after->index,
                   .kind = kind,
                   .added = true};
    *(after->next ? &after->next->prev : &module->last) = item;
    after->next = item;
    return item;
}

static Name *unused_name(Module *module, const Function *original, const char *suffix) {
    const char *text = arena_format(&module->arena, "%s$%s", function_name(original), suffix);
    for (uint32_t n = module->functions.count; name_find(module, text, strlen(text)); n++)
        text = arena_format(&module->arena, "%s$%s%u$", function_name(original), suffix, n);
    return name_intern(module, text, strlen(text));
}

/* The definition follows the original's, whose names it uses; the prototype precedes every body. */
Function *clone_function(Function *original, const char *suffix) {
    Module *module = original->module;
    Function *clone = function_create(module, unused_name(module, original, suffix));
    clone->is_defined = clone->changed = true;
    clone->clone_of = original;
    clone->has_locations = original->has_locations;
    clone->has_calls = original->has_calls;
    clone->hides_module_names = original->hides_module_names;
    clone->hides_specials = original->hides_specials;
    clone->hides_distances = original->hides_distances;
    clone->annotations = original->annotations;
    clone->span = original->span;
    clone->directives = original->directives;
    clone->convention = original->convention;
    copy_body(clone, original);
    clone->definition = add_item(module, original->definition, STMT_FUNCTION, clone);
    Stmt *before = module->first;
    while (before->next->kind != STMT_FUNCTION && before->next->kind != STMT_PROTOTYPE)
        before = before->next;
    add_item(module, before, STMT_PROTOTYPE, clone);
    return clone;
}
