#include "opt/fast_path/fallback.h"

#include "ir/clone_region.h"
#include "ir/names.h"

#include <string.h>

/* Labels, since a fatbin keeps those and drops comments. */
static const char tuned[] = "$ptxopt_tuned";
static const char slow[] = "$ptxopt_fallback";

bool is_tuned(const Function *function) {
    EACH_POINTER (label, function->labels)
        if (strncmp(label->name->text, tuned, strlen("$ptxopt_")) == 0)
            return true;
    return false;
}

static Label *renamed_label(Function *function, Label *label, const char *text) {
    label->name = name_intern(function->module, text, strlen(text));
    return label;
}

Stmt *mark_tuned(Function *function) {
    Stmt *after = function->first;
    while (after->next->kind == STMT_DECLARATION || after->next->kind == STMT_REMOVED)
        after = after->next;
    Builder at = {function, after, function->first};
    place_label(&at, renamed_label(function, fresh_label(function), tuned));
    return at.after;
}

static void join(Stmt *earlier, Stmt *later) {
    earlier->next = later;
    later->prev = earlier;
}

Fallback copy_body(Pass *pass) {
    Function *function = pass->function;
    Region body = {pass->cfg->blocks};
    for (uint32_t id = 0; id < pass->cfg->count; id++)
        PUSH(pass->scratch, body.blocks, &pass->cfg->blocks[id]);
    Label *label = clone_region(pass->scratch, pass->ssa, body);
    if (!label)
        return (Fallback){0};
    Fallback fallback = {renamed_label(function, label, slow), label->stmt, function->last->prev};
    join(fallback.first->prev, function->last);
    return fallback;
}

void attach_fallback(Builder at, Operand fails, Fallback fallback, bool only_traps) {
    Function *function = at.function;
    at.guard = fails;
    ADD(&at, "bra", label_operand(fallback.label));
    join(function->last->prev, fallback.first);
    join(only_traps ? fallback.first : fallback.last, function->last);
    function->fallback = function->fallback ? function->fallback : fallback.first;
    if (only_traps) {
        Builder end = builder_before(function, function->last);
        add_instruction(&end, "trap", NULL, 0);
    }
}

void finish_slow_loop(Function *function, Label *entry, bool only_traps) {
    renamed_label(function, entry, SPELL("%s_loop%u", slow, entry->id));
    Builder at = builder_after(function, entry->stmt);
    if (only_traps)
        add_instruction(&at, "trap", NULL, 0);
}
