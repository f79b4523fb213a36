#include "ir/edit.h"

#include "ir/names.h"
#include "ir/opcodes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *spell(char *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(buffer, LONGEST_SPELLING, format, arguments);
    va_end(arguments);
    return buffer;
}

bool is_available(Module *module, const char *mnemonic) {
    const OpcodeRecord *record = mnemonic_intern(module, mnemonic, strlen(mnemonic))->record;
    return record && module->version >= record->since && module->sm >= record->since_sm;
}

static void touch(Function *function, Stmt *stmt) {
    stmt->edited = function->is_stale = function->changed = true;
}

void set_mnemonic(Function *function, Stmt *stmt, const char *mnemonic) {
    stmt->mnemonic = mnemonic_intern(function->module, mnemonic, strlen(mnemonic));
    stmt->promised = 0;
    touch(function, stmt);
}

/* The dot before the modifier, or NULL. */
static const char *find_modifier(const char *text, const char *modifier) {
    size_t length = modifier ? strlen(modifier) : 0;
    for (const char *dot = text; modifier && (dot = strchr(dot + 1, '.'));)
        if (strncmp(dot + 1, modifier, length) == 0 && (dot[length + 1] == '.' || !dot[length + 1]))
            return dot;
    return NULL;
}

void set_modifier(Function *function, Stmt *stmt, const char *removed, const char *added,
                  const char *after) {
    const char *text = stmt->mnemonic->text;
    const char *cut = find_modifier(text, removed);
    const char *rest = cut ? cut + 1 + strlen(removed) : NULL;
    if (!cut) {
        const char *anchor = find_modifier(text, after);
        cut = rest = anchor ? anchor + 1 + strlen(after) : text + strcspn(text, ".");
    }
    set_mnemonic(function, stmt,
                 arena_format(function->arena, "%.*s%s%s%s", (int)(cut - text), text,
                              added ? "." : "", added ? added : "", rest));
}

static void fill(Function *function, Stmt *stmt, const Operand *operands, uint32_t count,
                 const Operand *guard) {
    Operand *leaves = arena_take(function->arena, (count + (guard != NULL)) * sizeof *leaves);
    for (uint32_t i = 0; i < count; i++)
        leaves[i] = operands[i];
    if (guard)
        leaves[count] = bare(*guard);
    stmt->operands = leaves;
    stmt->count = count;
    stmt->guarded = guard != NULL;
    assign_roles(stmt);
    touch(function, stmt);
}

void set_operand(Function *function, Stmt *stmt, Operand *operand, Operand replacement) {
    replacement.flags =
        (replacement.flags & (NEGATED | MINUS)) | (operand->flags & ~(NEGATED | MINUS));
    *operand = replacement;
    stmt->promised = operand == guard_of(stmt) ? stmt->promised : 0;
    assign_roles(stmt);
    touch(function, stmt);
}

void set_guard_of(Function *function, Stmt *stmt, const Operand *guard) {
    fill(function, stmt, stmt->operands, stmt->count, guard);
}

void replace_instruction(Function *function, Stmt *stmt, const char *mnemonic,
                         const Operand *operands, uint32_t count) {
    set_mnemonic(function, stmt, mnemonic);
    fill(function, stmt, operands, count, guard_of(stmt));
}

void remove_statement(Function *function, Stmt *stmt) {
    Stmt *pragma = byte_mask_of(function, stmt);
    if (pragma)
        pragma->kind = STMT_REMOVED;
    stmt->kind = STMT_REMOVED;
    touch(function, stmt);
}
