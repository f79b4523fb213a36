#include "ir/build.h"

#include "ir/limits.h"
#include "ir/names.h"
#include "ir/typing.h"

#include <string.h>

Builder builder_before(Function *function, Stmt *stmt) {
    const Stmt *pragma = byte_mask_of(function, stmt);
    return (Builder){function, pragma ? pragma->prev : stmt->prev, .like = stmt};
}

Builder builder_after(Function *function, Stmt *stmt) {
    return (Builder){function, stmt, .like = stmt};
}

Builder with_guard_of(Builder at, const Stmt *stmt) {
    at.guard = stmt->guarded ? *guard_of(stmt) : (Operand){0};
    return at;
}

Stmt *add_statement(Builder *at, Stmt model) {
    Stmt *stmt = arena_copy(at->function->arena, &model, sizeof model);
    stmt->prev = at->after;
    stmt->next = at->after->next;
    stmt->scope = at->like->scope;
    stmt->block = at->like->block;
    stmt->index = at->like->index;
    stmt->span = model.span.end ? model.span : at->like->span;
    stmt->added = at->function->is_stale = at->function->changed = true;
    return at->after = stmt->prev->next = stmt->next->prev = stmt;
}

Stmt *add_instruction(Builder *at, const char *mnemonic, const Operand *operands, uint32_t count) {
    Stmt *stmt = add_statement(at, (Stmt){.kind = STMT_INSTR});
    replace_instruction(at->function, stmt, mnemonic, operands, count);
    if (at->guard.kind != OPERAND_NONE)
        set_guard_of(at->function, stmt, &at->guard);
    EACH_OPERAND (operand, stmt)
        operand->value = 0;
    return stmt;
}

Operand build(Builder *at, const char *mnemonic, const Operand *inputs, uint32_t count) {
    Function *function = at->function;
    Type type = operand_type(mnemonic_intern(function->module, mnemonic, strlen(mnemonic)), 0);
    Operand *all = arena_take(function->arena, (count + 1) * sizeof *all);
    all[0] = fresh_register(function, holding_bits(type));
    memcpy(all + 1, inputs, count * sizeof *all);
    add_instruction(at, mnemonic, all, count + 1);
    return all[0];
}

Operand low_half(Builder *at, Operand wide) {
    return wide.kind == OPERAND_INTEGER ? integer_operand(sign_extend((uint64_t)wide.number, 32))
                                        : BUILD(at, "cvt.u32.u64", bare(wide));
}

void add_loaded_copy(Builder *at, Type type, Operand destination, Operand held) {
    if (destination.kind == OPERAND_SINK)
        return;
    unsigned bits = destination.reg->type.bits;
    char sign = type.kind == CLASS_SIGNED ? 's' : 'u';
    ADD(at,
        bits == type.bits && bits > 8 ? SPELL("mov.b%u", bits)
                                      : SPELL("cvt.%c%u.%c%u", sign, bits, sign, type.bits),
        bare(destination), held);
}

void add_stored_copy(Builder *at, Type type, Operand held, Operand source) {
    unsigned bits = holding_bits(type);
    /* `mov.f32` converts a literal as the store would. */
    char kind = source.kind != OPERAND_REGISTER && type.kind == CLASS_FLOAT ? 'f' : 'b';
    if (source.kind == OPERAND_REGISTER && source.reg->type.bits != bits)
        ADD(at, SPELL("cvt.u%u.u%u", bits, source.reg->type.bits), held, bare(source));
    else
        ADD(at, SPELL("mov.%c%u", kind, bits), held, bare(source));
}

Stmt *move_instruction(Builder *to, Stmt *stmt) {
    const Stmt *own = location_of(to->function, stmt);
    const Stmt *there = location_of(to->function, to->after);
    const Stmt *pragma = byte_mask_of(to->function, stmt);
    bool relocates = own && own != there;
    /* Printed from the IR it has no `inlined_at`, whose line ptxas must have seen before. */
    if (relocates)
        add_statement(to, *own)->edited = true;
    if (pragma)
        add_statement(to, *pragma);
    Stmt *moved = add_statement(to, *stmt);
    if (relocates && there)
        add_statement(to, *there);
    remove_statement(to->function, stmt);
    return moved;
}

static bool writes(const Stmt *stmt, const Register *reg) {
    EACH_OPERAND (operand, stmt)
        if ((operand->flags & IS_WRITTEN) && operand->reg == reg)
            return true;
    return false;
}

static bool still_holds(const Ssa *ssa, const Stmt *from, const Operand *operand, const Stmt *to) {
    const Register *reg = operand->reg;
    /* A write that dominates `to` and is the only one cannot have been replaced on the way. */
    if (reg->id < ssa->register_count && ssa->def_count[reg->id] == 1 &&
        value_of(ssa, operand->value)->kind == VALUE_RESULT)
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

Operand carry_operand(const Ssa *ssa, Stmt *from, const Operand *operand, const Stmt *to) {
    Function *function = ssa->cfg->function;
    Operand carried = base_of(*operand);
    const Register *reg = operand->reg;
    if (reg->type.kind < CLASS_FLOAT && can_name(function, reg->symbol, to) &&
        still_holds(ssa, from, operand, to))
        return carried;
    Builder at = operand->flags & IS_WRITTEN ? builder_after(function, from)
                                             : builder_before(function, from);
    return BUILD(&at, reg->type.bits == 1 ? "mov.pred" : SPELL("mov.b%u", reg->type.bits), carried);
}
