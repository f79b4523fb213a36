#include "opt/edit.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SHORT_MNEMONIC = 96, FARTHEST_SCAN = 64 };

const Mnemonic *mnemonic_of(Pass *pass, const char *format, ...) {
    char text[SHORT_MNEMONIC];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return mnemonic_intern(pass->module, text, strlen(text));
}

/* The dot before the modifier, or NULL. */
static const char *find_modifier(const char *text, const char *modifier) {
    size_t length = modifier ? strlen(modifier) : 0;
    for (const char *dot = text; modifier && (dot = strchr(dot + 1, '.'));)
        if (strncmp(dot + 1, modifier, length) == 0 && (dot[length + 1] == '.' || !dot[length + 1]))
            return dot;
    return NULL;
}

const Mnemonic *mnemonic_with(Pass *pass, const Mnemonic *mnemonic, const char *removed,
                              const char *added, const char *after) {
    const char *text = mnemonic->text;
    const char *cut = find_modifier(text, removed);
    const char *rest = cut ? cut + 1 + strlen(removed) : NULL;
    if (!cut) {
        const char *anchor = find_modifier(text, after);
        cut = rest = anchor ? anchor + 1 + strlen(after) : text + strcspn(text, ".");
    }
    const char *result = arena_format(pass->scratch, "%.*s%s%s%s", (int)(cut - text), text,
                                      added ? "." : "", added ? added : "", rest);
    return mnemonic_intern(pass->module, result, strlen(result));
}

static bool starts_a_name(const Pass *pass, const char *prefix) {
    const Function *function = pass->function;
    size_t length = strlen(prefix);
    for (uint32_t i = 0; i < function->symbols.count; i++)
        if (strncmp(function->symbols.items[i]->name->text, prefix, length) == 0)
            return true;
    for (uint32_t i = 0; i < function->labels.count; i++)
        if (strncmp(function->labels.items[i]->name->text, prefix, length) == 0)
            return true;
    const Name *name = name_find(pass->module, prefix, length);
    return name && (name->range || name->has_numbered_in_module);
}

/* `%opt_r`, or `%opt2_r` and so on where the input is itself ptxopt's output. */
static Name *unused_prefix(Pass *pass, const char *kind) {
    const char *prefix = arena_format(pass->scratch, "%%opt_%s", kind);
    for (uint32_t n = pass->function->symbols.count; starts_a_name(pass, prefix); n += n / 2 + 1)
        prefix = arena_format(pass->scratch, "%%opt%u_%s", n, kind);
    return name_intern(pass->module, prefix, strlen(prefix));
}

static Symbol *fresh_range(Pass *pass, unsigned bits) {
    Function *function = pass->function;
    for (uint32_t i = 0; i < function->fresh.count; i++)
        if (function->fresh.items[i]->type.bits == bits)
            return function->fresh.items[i];
    Symbol *range = NEW(function->arena, Symbol);
    *range = (Symbol){.name = unused_prefix(pass, bits == 1    ? "p"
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

Operand fresh_register(Pass *pass, unsigned bits) {
    Symbol *range = fresh_range(pass, bits);
    return register_operand(register_create(pass->function, range, range->range++));
}

bool can_name(const Pass *pass, const Symbol *symbol, const Stmt *at) {
    if (symbol->shadowed)
        return false;
    if (symbol->role == ROLE_MODULE)
        return !pass->function->hides_module_names && symbol->declaration &&
               symbol->declaration->span.begin < pass->function->span.begin;
    return scope_encloses(pass->function, symbol->scope, at->scope) &&
           (!symbol->declaration || symbol->declaration->span.begin < at->span.begin);
}

static bool writes(const Stmt *stmt, const Register *reg) {
    EACH_OPERAND (operand, stmt)
        if ((operand->flags & IS_WRITTEN) && operand->reg == reg)
            return true;
    return false;
}

static bool still_holds(const Pass *pass, const Stmt *from, const Operand *operand,
                        const Stmt *to) {
    const Register *reg = operand->reg;
    /* A write that dominates `to` and is the only one cannot have been replaced on the way. */
    if (reg->id < pass->ssa->register_count && pass->ssa->def_count[reg->id] == 1 &&
        value_of(pass, operand->value)->kind == VALUE_RESULT)
        return true;
    if (from->block != to->block || from->index >= to->index ||
        to->index - from->index > FARTHEST_SCAN)
        return false;
    for (const Stmt *stmt = operand->flags & IS_WRITTEN ? from->next : from; stmt != to;
         stmt = stmt->next)
        if (stmt->kind == STMT_INSTR && writes(stmt, reg))
            return false;
    return true;
}

Operand carry_operand(Pass *pass, Stmt *from, const Operand *operand, const Stmt *to) {
    Operand carried = base_of(*operand);
    const Register *reg = operand->reg;
    if (reg->type.kind < CLASS_FLOAT && can_name(pass, reg->symbol, to) &&
        still_holds(pass, from, operand, to))
        return carried;
    Cursor cursor =
        operand->flags & IS_WRITTEN ? cursor_after(pass, from) : cursor_before(pass, from);
    unsigned bits = reg->type.bits;
    return COMPUTE(&cursor, bits,
                   bits == 1 ? mnemonic_of(pass, "mov.pred") : mnemonic_of(pass, "mov.b%u", bits),
                   carried);
}

/* This pragma describes the next instruction, so the two stay together. */
static Stmt *attached_pragma(const Pass *pass, const Stmt *stmt) {
    static const char word[] = "used_bytes_mask";
    Stmt *before = stmt->prev;
    while (before && before->kind == STMT_LOC)
        before = before->prev;
    if (!before || before->kind != STMT_PRAGMA || stmt->kind != STMT_INSTR)
        return NULL;
    for (uint32_t at = before->span.begin; at + sizeof word <= before->span.end; at++)
        if (memcmp(pass->module->source + at, word, sizeof word - 1) == 0)
            return before;
    return NULL;
}

bool has_byte_mask(const Pass *pass, const Stmt *load) {
    return attached_pragma(pass, load) != NULL;
}

Cursor cursor_before(Pass *pass, Stmt *stmt) {
    const Stmt *pragma = attached_pragma(pass, stmt);
    return (Cursor){pass, pragma ? pragma->prev : stmt->prev, .like = stmt};
}

Cursor cursor_after(Pass *pass, Stmt *stmt) {
    return (Cursor){pass, stmt, .like = stmt};
}

/* A block with no terminator may end in the function's closing brace, or in another's. */
static Cursor cursor_after_block(Pass *pass, const Block *block) {
    Stmt *last = block->last;
    while (last->kind == STMT_CLOSE && last != block->first)
        last = last->prev;
    return last->kind == STMT_CLOSE ? cursor_before(pass, last) : cursor_after(pass, last);
}

Cursor cursor_at_start(Pass *pass, const Block *block) {
    for (Stmt *stmt = block->first;; stmt = stmt->next) {
        if (stmt->kind == STMT_INSTR)
            return cursor_before(pass, stmt);
        if (stmt == block->last)
            return cursor_after_block(pass, block);
    }
}

/* What follows the block's own last statement, up to the next label, was added in this run. */
Cursor cursor_at_end(Pass *pass, const Block *block) {
    if (block->terminator)
        return cursor_before(pass, block->terminator);
    Cursor cursor = cursor_after_block(pass, block);
    while (cursor.after->next->kind == STMT_INSTR && cursor.after->next->block == block->id)
        cursor.after = cursor.after->next;
    return cursor;
}

bool can_add_on_edge(const Block *from) {
    return !from->terminator || !is_opcode(from->terminator, OP_BRX);
}

Cursor cursor_on_edge(Pass *pass, const Block *from, const Block *to) {
    Stmt *branch = from->terminator;
    if (!branch)
        return cursor_at_end(pass, from);
    if (!is_opcode(branch, OP_BRA) || branch->operands[0].label->stmt->block != to->id)
        return cursor_after(pass, branch);
    Cursor cursor = cursor_before(pass, branch);
    return from->succ_count > 1 ? with_guard_of(cursor, branch) : cursor;
}

Cursor with_guard_of(Cursor cursor, const Stmt *stmt) {
    cursor.guarded = stmt->guarded;
    if (stmt->guarded)
        cursor.guard = *guard_of(stmt);
    return cursor;
}

static void touch(Pass *pass, Stmt *stmt) {
    stmt->edited = true;
    pass->stale = pass->function->changed = true;
}

static void fill(Pass *pass, Stmt *stmt, const Operand *operands, uint32_t count,
                 const Operand *guard) {
    Operand *leaves = arena_take(pass->function->arena, (count + (guard != NULL)) * sizeof *leaves);
    for (uint32_t i = 0; i < count; i++)
        leaves[i] = operands[i];
    if (guard)
        leaves[count] = bare(*guard);
    stmt->operands = leaves;
    stmt->count = count;
    stmt->guarded = guard != NULL;
    assign_roles(stmt);
    touch(pass, stmt);
}

Stmt *add_instruction(Cursor *cursor, const Mnemonic *mnemonic, const Operand *operands,
                      uint32_t count) {
    Stmt *stmt = NEW(cursor->pass->function->arena, Stmt);
    const Stmt *like = cursor->like;
    *stmt = (Stmt){.prev = cursor->after,
                   .next = cursor->after->next,
                   .mnemonic = mnemonic,
                   .span = {like->span.begin, like->span.begin},
                   .scope = like->scope,
                   .block = like->block,
                   .index = like->index,
                   .kind = STMT_INSTR};
    stmt->prev->next = stmt;
    stmt->next->prev = stmt;
    cursor->after = stmt;
    fill(cursor->pass, stmt, operands, count, cursor->guarded ? &cursor->guard : NULL);
    EACH_OPERAND (operand, stmt)
        operand->value = 0;
    return stmt;
}

Operand add_computation(Cursor *cursor, unsigned bits, const Mnemonic *mnemonic,
                        const Operand *operands, uint32_t count) {
    Operand *all = NEW_ARRAY(cursor->pass->scratch, Operand, count + 1);
    all[0] = fresh_register(cursor->pass, bits);
    memcpy(all + 1, operands, count * sizeof *all);
    add_instruction(cursor, mnemonic, all, count + 1);
    return all[0];
}

void add_loaded_copy(Cursor *cursor, Type type, Operand destination, Operand held) {
    if (destination.kind == OPERAND_SINK)
        return;
    Pass *pass = cursor->pass;
    unsigned bits = destination.reg->type.bits;
    char sign = type.kind == CLASS_SIGNED ? 's' : 'u';
    ADD(cursor,
        bits == type.bits && bits > 8
            ? mnemonic_of(pass, "mov.b%u", bits)
            : mnemonic_of(pass, "cvt.%c%u.%c%u", sign, bits, sign, type.bits),
        bare(destination), held);
}

void add_stored_copy(Cursor *cursor, Type type, Operand held, Operand source) {
    Pass *pass = cursor->pass;
    unsigned bits = holding_bits(type);
    const Mnemonic *mnemonic = mnemonic_of(pass, "mov.b%u", bits);
    if (source.kind == OPERAND_REGISTER && source.reg->type.bits != bits)
        mnemonic = mnemonic_of(pass, "cvt.u%u.u%u", bits, source.reg->type.bits);
    else if (source.kind != OPERAND_REGISTER && type.kind == CLASS_FLOAT)
        mnemonic = mnemonic_of(pass, "mov.f%u", bits); /* converts a literal as the store would */
    ADD(cursor, mnemonic, held, bare(source));
}

void set_mnemonic(Pass *pass, Stmt *stmt, const Mnemonic *mnemonic) {
    /* No analysis looks at .nc or .weak. */
    bool stays_fresh = !pass->stale && (mnemonic->modifiers & ~stmt->mnemonic->modifiers) == MOD_NC;
    stmt->mnemonic = mnemonic;
    stmt->promised = 0;
    touch(pass, stmt);
    pass->stale = !stays_fresh;
}

void set_operand(Pass *pass, Stmt *stmt, Operand *operand, Operand replacement) {
    replacement.flags =
        (replacement.flags & (NEGATED | MINUS)) | (operand->flags & ~(NEGATED | MINUS));
    *operand = replacement;
    stmt->promised = operand == guard_of(stmt) ? stmt->promised : 0;
    assign_roles(stmt);
    touch(pass, stmt);
}

void set_guard_of(Pass *pass, Stmt *stmt, const Operand *guard) {
    fill(pass, stmt, stmt->operands, stmt->count, guard);
}

void replace_instruction(Pass *pass, Stmt *stmt, const Mnemonic *mnemonic, const Operand *operands,
                         uint32_t count) {
    stmt->mnemonic = mnemonic;
    stmt->promised = 0;
    fill(pass, stmt, operands, count, guard_of(stmt));
}

void remove_statement(Pass *pass, Stmt *stmt) {
    Stmt *pragma = attached_pragma(pass, stmt);
    if (pragma)
        pragma->kind = STMT_REMOVED;
    stmt->kind = STMT_REMOVED;
    touch(pass, stmt);
}
