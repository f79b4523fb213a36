#include "opt/analysis/alias/escapes.h"

#include "opt/analysis/alias/effects.h"
#include "opt/analysis/alias/pointer_arithmetic.h"
#include "opt/analysis/alias/provenance.h"

static void escape(Origins *origins, OriginSet set, const Stmt *at) {
    EACH_BIT (bit, set & ~origins->escaped)
        origins->items[bit].escape = at;
    origins->escaped |= set;
}

static void escape_value(Origins *origins, Provenance value, const Stmt *at) {
    escape(origins, value.taint, at);
    origins->leaks_window |= has_window(value) && (value.taint & origins->windows);
}

Provenance argument_provenance(Pass *pass, Origins *origins, const Operand *argument) {
    bool is_slot = argument->kind == OPERAND_SYMBOL && argument->symbol->role == ROLE_BODY &&
                   argument->symbol->space == SPACE_PARAM;
    return is_slot ? origins->slots[argument->symbol->id] : provenance_at(pass, origins, argument);
}

/* As `[slot+4]` or as `slot[1]`. */
const Symbol *slot_accessed(const Stmt *stmt) {
    if (stmt->mnemonic->space != SPACE_PARAM || !(is_opcode(stmt, OP_LD) || is_opcode(stmt, OP_ST)))
        return NULL;
    Operands address = operand_at(stmt, stmt->mnemonic->effects.address);
    const Operand *base = address.items;
    return address.count && base->kind == OPERAND_SYMBOL && base->symbol->role == ROLE_BODY
               ? base->symbol
               : NULL;
}

static void fill_slots(Pass *pass, Origins *origins) {
    const Provenance result = mixed(pass, origins, index_of(ELSEWHERE, 0, FROM_UNSEEN), 64);
    origins->slots = NEW_ARRAY(pass->arena, Provenance, pass->function->symbols.count);
    EACH_INSTR (stmt, pass->function) {
        const Symbol *symbol = is_opcode(stmt, OP_ST) ? slot_accessed(stmt) : NULL;
        Operands data = symbol ? data_of(stmt) : (Operands){0};
        EACH_OF (element, data) {
            Provenance stored = provenance_at(pass, origins, element);
            /* The callee may read the pieces as one word. */
            if (element_size(stmt) < 8)
                stored = mixed(pass, origins, stored, symbol->size < 8 ? 32 : 64);
            origins->slots[symbol->id] = joined(origins->slots[symbol->id], stored);
        }
        /* What a call returns in a slot may be passed on in it. */
        Operands results = is_opcode(stmt, OP_CALL) ? call_parts(stmt).results : (Operands){0};
        for (uint32_t i = 0; i < results.count; i++)
            if (results.items[i].kind == OPERAND_SYMBOL &&
                results.items[i].symbol->role == ROLE_BODY) {
                Provenance *slot = &origins->slots[results.items[i].symbol->id];
                *slot = joined(*slot, result);
            }
    }
}

static void find_call_escapes(Pass *pass, Origins *origins, const Stmt *call) {
    const Summary *summary = summary_of_call(pass, call);
    Operands arguments = call_parts(call).arguments;
    for (uint32_t i = 0; i < arguments.count; i++) {
        Provenance passed = argument_provenance(pass, origins, &arguments.items[i]);
        if (!summary || i >= 64 || (summary->keeps_inputs >> i & 1))
            escape_value(origins, passed, call);
        /* Given a parameter's address, even a reader can load the pointers in it. */
        escape(origins, summary ? passed.taint & parameter_addresses(origins) : passed.taint, call);
    }
}

/* A `.func` that takes a parameter's address may read the pointers in it from memory. */
static bool exposes_input(const Pass *pass, const Stmt *stmt, const Operand *operand) {
    return operand->kind == OPERAND_SYMBOL && operand->symbol->role == ROLE_INPUT &&
           !pass->function->is_kernel && operand != address_of(stmt);
}

void find_exposed_inputs(const Pass *pass, Origins *origins) {
    EACH_INSTR (stmt, pass->function)
        EACH_OPERAND (operand, stmt)
            if (exposes_input(pass, stmt, operand) && operand->symbol->position < 64)
                origins->inputs_exposed |= (uint64_t)1 << operand->symbol->position;
}

static void find_input_escapes(const Pass *pass, Origins *origins, const Stmt *stmt) {
    EACH_OPERAND (operand, stmt)
        for (uint32_t i = FIXED_ORIGINS; exposes_input(pass, stmt, operand) && i < origins->count;
             i++)
            if (origins->items[i].symbol == operand->symbol)
                escape(origins, ORIGIN_BIT(i), stmt);
}

static void find_escapes_in(Pass *pass, Origins *origins, const Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    if (!pass->function->is_kernel)
        find_input_escapes(pass, origins, stmt);
    if (mnemonic->effects.motion == MOTION_PURE)
        return;
    if (mnemonic->opcode == OP_CALL) {
        find_call_escapes(pass, origins, stmt);
        return;
    }
    const Symbol *slot = slot_accessed(stmt);
    if (slot && mnemonic->opcode == OP_LD)
        escape_value(origins, origins->slots[slot->id], stmt);
    const Operand *address = address_of(stmt);
    /* A shuffle may hand its operand to another thread's shuffle, somewhere else in the code. */
    bool only_reads = slot || (mnemonic->effects.memory == MEMORY_NONE &&
                               mnemonic->effects.motion != MOTION_CONVERGENT);
    for (uint32_t i = 0; i < stmt->count; i++) {
        const Operand *operand = &stmt->operands[i];
        if (!(operand->flags & IS_READ) && (operand->kind != OPERAND_SYMBOL ||
                                            (operand == address && mnemonic->space == SPACE_PARAM)))
            continue;
        /* Only a plain load is followed into a parameter; any other read of one is a leak. */
        bool is_followed = mnemonic->opcode == OP_LD || mnemonic->opcode == OP_ST;
        if (operand == address && is_followed && operand->kind == OPERAND_REGISTER)
            continue;
        Provenance provenance = provenance_at(pass, origins, operand);
        if (operand != address && !only_reads)
            escape_value(origins, provenance, stmt);
        else if (operand == address && !is_followed)
            escape(origins, provenance.taint & parameter_addresses(origins), stmt);
    }
}

/* Escaping is shared by the words that overlap, and passes from a parameter to its words. */
static void spread_escapes(Pass *pass, Origins *origins) {
    EACH_POINTER (result, pass->function->results) {
        const Register *reg = result->reg;
        for (ValueId id = 1; reg && id < pass->ssa->count; id++)
            if (value_of(pass->ssa, id)->reg == reg)
                escape(origins, origins->of[id].taint, pass->function->last);
    }
    if (origins->items[ORIGIN_OVERFLOW].escape)
        escape(origins, low_mask(origins->count), origins->items[ORIGIN_OVERFLOW].escape);
    EACH_BIT (from, origins->escaped & ~low_mask(FIXED_ORIGINS))
        for (uint32_t i = FIXED_ORIGINS; i < origins->count; i++)
            if (words_overlap(&origins->items[from], &origins->items[i]))
                escape(origins, ORIGIN_BIT(i), origins->items[from].escape);
}

void find_escapes(Pass *pass, Origins *origins) {
    fill_slots(pass, origins);
    EACH_INSTR (stmt, pass->function)
        find_escapes_in(pass, origins, stmt);
    spread_escapes(pass, origins);
}
