#include "ir/naming.h"

#include "ir/edit.h"
#include "ir/names.h"

#include <string.h>

static bool stands_before(const Stmt *declaration, const Stmt *at) {
    uint32_t index = at->index;
    while (at && at != declaration && at->index == index && declaration->index == index)
        at = at->prev;
    return declaration->index < index || at == declaration;
}

bool can_name(const Function *function, const Symbol *symbol, const Stmt *at) {
    if (symbol->shadowed)
        return false;
    if (symbol->role == ROLE_MODULE)
        return !function->hides_module_names && symbol->declaration &&
               stands_before(symbol->declaration, function->definition);
    return scope_encloses(function, symbol->scope, at->scope) &&
           (!symbol->declaration || stands_before(symbol->declaration, at));
}

bool can_jump_to(const Function *function, const Label *label, const Stmt *at) {
    return !label->ambiguous && scope_encloses(function, label->scope, at->scope);
}

static bool starts_a_name(const Function *function, const char *prefix) {
    size_t length = strlen(prefix);
    EACH_POINTER (symbol, function->symbols)
        if (strncmp(symbol->name->text, prefix, length) == 0)
            return true;
    for (uint32_t i = 0; i < function->labels.count; i++)
        if (strncmp(function->labels.items[i]->name->text, prefix, length) == 0)
            return true;
    const Name *name = name_find(function->module, prefix, length);
    return name && (name->range || name->has_numbered_in_module);
}

/* `%opt_w`, or `%opt2_w` and so on where the input is itself ptxopt's output. */
static Name *unused_prefix(Function *function, char sigil, const char *kind) {
    const char *prefix = arena_format(function->arena, "%copt_%s", sigil, kind);
    for (uint32_t n = function->symbols.count; starts_a_name(function, prefix); n += n / 2 + 1)
        prefix = arena_format(function->arena, "%copt%u_%s", sigil, n, kind);
    return name_intern(function->module, prefix, strlen(prefix));
}

static Symbol *fresh_range(Function *function, unsigned bits) {
    EACH_POINTER (range, function->fresh)
        if (range->type.bits == bits)
            return range;
    Symbol *range = NEW(function->arena, Symbol);
    *range = (Symbol){.name = unused_prefix(function, '%',
                                            bits == 1    ? "p"
                                            : bits == 16 ? "h"
                                            : bits == 32 ? "w"
                                                         : "d"),
                      .space = SPACE_REG,
                      .role = ROLE_BODY,
                      .vector = 1,
                      .is_range = true,
                      .type = {bits == 1 ? CLASS_PREDICATE : CLASS_BITS, (uint8_t)bits},
                      .id = function->symbols.count};
    range->type_text = type_name(range->type);
    PUSH(function->arena, function->symbols, range);
    PUSH(function->arena, function->fresh, range);
    return range;
}

Operand fresh_register(Function *function, unsigned bits) {
    Symbol *range = fresh_range(function, bits);
    return register_operand(register_create(function, range, range->range++));
}

static const char *label_prefix(Function *function) {
    if (!function->label_prefix)
        function->label_prefix = unused_prefix(function, '$', "L");
    return function->label_prefix->text;
}

Name *fresh_name(Function *function) {
    const char *text = SPELL("%s_slot%u_", label_prefix(function), function->symbols.count);
    return name_intern(function->module, text, strlen(text));
}

Label *fresh_label(Function *function) {
    const char *text = SPELL("%s%u", label_prefix(function), function->labels.count);
    Label *label = NEW(function->arena, Label);
    *label =
        (Label){name_intern(function->module, text, strlen(text)), .id = function->labels.count};
    PUSH(function->arena, function->labels, label);
    return label;
}
