/* From each value's provenance to escapes, aliasing, and what a statement touches. */
#include "opt/analysis/origins.h"

#define EVERYTHING (~(OriginSet)0)
#define OUTSIDE_GLOBAL                                                                             \
    (ORIGIN_BIT(ORIGIN_SHARED) | ORIGIN_BIT(ORIGIN_LOCAL) | ORIGIN_BIT(ORIGIN_CONST))

static OriginSet pointed_into(Provenance address) {
    bool may_lack_base = (address.traits & MAY_LACK_BASE) || !address.bases;
    return address.bases | (may_lack_base ? address.taint | ORIGIN_BIT(ORIGIN_LOADED) : 0);
}

static void escape(Origins *origins, OriginSet set, const Stmt *at) {
    EACH_BIT (bit, set)
        if (!origins->items[bit].escape)
            origins->items[bit].escape = at;
}

Provenance argument_provenance(Pass *pass, Origins *origins, const Operand *argument) {
    bool is_slot = argument->kind == OPERAND_SYMBOL && argument->symbol->role == ROLE_BODY &&
                   argument->symbol->space == SPACE_PARAM;
    return is_slot ? origins->slots[argument->symbol->id] : provenance_at(pass, origins, argument);
}

/* As `[slot+4]` or as `slot[1]`. */
static const Symbol *slot_accessed(const Stmt *stmt) {
    if (stmt->mnemonic->space != SPACE_PARAM || !(is_opcode(stmt, OP_LD) || is_opcode(stmt, OP_ST)))
        return NULL;
    Operands address = operand_at(stmt, stmt->mnemonic->effects.address);
    const Operand *base = address.items;
    return address.count && base->kind == OPERAND_SYMBOL && base->symbol->role == ROLE_BODY
               ? base->symbol
               : NULL;
}

static void fill_slots(Pass *pass, Origins *origins) {
    origins->slots = NEW_ARRAY(pass->arena, Provenance, pass->function->symbols.count);
    EACH_INSTR (stmt, pass->function) {
        const Symbol *symbol = is_opcode(stmt, OP_ST) ? slot_accessed(stmt) : NULL;
        Operands data = symbol ? data_of(stmt) : (Operands){0};
        for (uint32_t i = 0; i < data.count; i++) {
            Provenance stored = provenance_at(pass, origins, &data.items[i]);
            Provenance *slot = &origins->slots[symbol->id];
            *slot = (Provenance){slot->bases | stored.bases, slot->taint | stored.taint,
                                 slot->spaces | stored.spaces, slot->traits | stored.traits};
            if (element_size(stmt) < 8)
                slot->traits |= MAY_BE_OFFSET | MAY_LACK_BASE;
        }
        /* What a call returns in a slot may be passed on in it. */
        Operands results = is_opcode(stmt, OP_CALL) ? call_parts(stmt).results : (Operands){0};
        for (uint32_t i = 0; i < results.count; i++)
            if (results.items[i].kind == OPERAND_SYMBOL &&
                results.items[i].symbol->role == ROLE_BODY)
                origins->slots[results.items[i].symbol->id].traits |= MAY_BE_OFFSET | MAY_LACK_BASE;
    }
}

static OriginSet origins_of_kind(const Origins *origins, OriginKind kind) {
    OriginSet set = 0;
    for (uint32_t i = 0; i < origins->count; i++)
        set |= origins->items[i].kind == kind ? ORIGIN_BIT(i) : 0;
    return set;
}

static void find_call_escapes(Pass *pass, Origins *origins, const Stmt *call) {
    const Summary *summary = summary_of_call(pass, call);
    Operands arguments = call_parts(call).arguments;
    for (uint32_t i = 0; i < arguments.count; i++) {
        OriginSet passed = argument_provenance(pass, origins, &arguments.items[i]).taint;
        bool kept = !summary || i >= 64 || (summary->keeps_inputs >> i & 1);
        /* Given a parameter's address, even a reader can load the pointers in it. */
        escape(origins, kept ? passed : passed & origins_of_kind(origins, ORIGIN_PARAMETER), call);
    }
}

/* A `.func` that takes a parameter's address may read the pointers in it from memory. */
static bool exposes_input(const Pass *pass, const Stmt *stmt, const Operand *operand) {
    return operand->kind == OPERAND_SYMBOL && operand->symbol->role == ROLE_INPUT &&
           !pass->function->is_kernel && operand != address_of(stmt);
}

static void find_exposed_inputs(const Pass *pass, Origins *origins) {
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

/* Returns the origins that the statement certainly uses as addresses. */
static OriginSet find_escapes(Pass *pass, Origins *origins, const Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    if (!pass->function->is_kernel)
        find_input_escapes(pass, origins, stmt);
    if (mnemonic->effects.motion == MOTION_PURE && mnemonic->opcode != OP_CVTA)
        return 0;
    if (mnemonic->opcode == OP_CALL) {
        find_call_escapes(pass, origins, stmt);
        return 0;
    }
    const Symbol *slot = slot_accessed(stmt);
    if (slot && mnemonic->opcode == OP_LD)
        escape(origins, origins->slots[slot->id].taint, stmt);
    const Operand *address =
        mnemonic->opcode == OP_CVTA ? &stmt->operands[stmt->count > 1] : address_of(stmt);
    /* A shuffle may hand its operand to another thread's shuffle, somewhere else in the code. */
    bool only_reads = slot || (mnemonic->effects.memory == MEMORY_NONE &&
                               mnemonic->effects.motion != MOTION_CONVERGENT);
    OriginSet pointers = 0;
    for (uint32_t i = 0; i < stmt->count; i++) {
        const Operand *operand = &stmt->operands[i];
        if (!(operand->flags & IS_READ) && (operand->kind != OPERAND_SYMBOL ||
                                            (operand == address && mnemonic->space == SPACE_PARAM)))
            continue;
        Provenance provenance = provenance_at(pass, origins, operand);
        if (operand == address && provenance.bases &&
            lowest_bit(provenance.bases) == provenance.bases)
            pointers |= provenance.bases;
        /* Only a plain load is followed into a parameter; any other read of one is a leak. */
        if (operand == address && mnemonic->opcode != OP_LD && mnemonic->opcode != OP_CVTA &&
            mnemonic->opcode != OP_ST)
            escape(origins, provenance.bases & origins_of_kind(origins, ORIGIN_PARAMETER), stmt);
        else if (operand != address && !only_reads)
            escape(origins, provenance.taint, stmt);
    }
    return pointers;
}

static bool words_overlap(const Origin *a, const Origin *b) {
    return a->symbol == b->symbol && a->begin < b->end && b->begin < a->end;
}

/* Escaping is shared by the words that overlap, and passes from a parameter to its words. */
static void spread_escapes(Pass *pass, Origins *origins) {
    for (uint32_t i = 0; i < pass->function->results.count; i++) {
        const Register *reg = pass->function->results.items[i]->reg;
        for (ValueId id = 1; reg && id < pass->ssa->count; id++)
            if (value_of(pass, id)->reg == reg)
                escape(origins, origins->of[id].taint, pass->function->last);
    }
    if (origins->items[ORIGIN_OVERFLOW].escape)
        escape(origins, low_mask(origins->count), origins->items[ORIGIN_OVERFLOW].escape);
    OriginSet escaped = 0;
    for (uint32_t i = FIXED_ORIGINS; i < origins->count; i++)
        escaped |= origins->items[i].escape ? ORIGIN_BIT(i) : 0;
    EACH_BIT (from, escaped)
        for (uint32_t i = FIXED_ORIGINS; i < origins->count; i++)
            if (words_overlap(&origins->items[from], &origins->items[i]))
                escape(origins, ORIGIN_BIT(i), origins->items[from].escape);
}

/* C's rule: memory that is written, and reached through a restrict pointer, is reached through
 * nothing else. A pointer that escaped can come back as a loaded one. */
static bool may_be_same(const Pass *pass, const Origin *a, const Origin *b) {
    if (a->kind > b->kind)
        return may_be_same(pass, b, a);
    if (a == b || a->kind == ORIGIN_OVERFLOW || b->kind == ORIGIN_OVERFLOW)
        return true;
    if (a->kind == ORIGIN_LOADED)
        return !b->is_restricted || b->escape;
    if (b->kind != ORIGIN_WORD)
        return a->kind == ORIGIN_VARIABLE && b->kind == ORIGIN_VARIABLE &&
               a->symbol->linkage == LINKAGE_EXTERN && b->symbol->linkage == LINKAGE_EXTERN;
    if (a->kind < ORIGIN_VARIABLE)
        return !pass->function->is_kernel;
    return (a->kind == ORIGIN_WORD && words_overlap(a, b)) ||
           !(a->is_restricted || b->is_restricted);
}

static void find_aliases(Pass *pass, Origins *origins, OriginSet wild) {
    const char *demangled = facts_of(pass->optimizer, pass->function)->demangled;
    for (uint32_t i = FIXED_ORIGINS; i < origins->count; i++) {
        Origin *origin = &origins->items[i];
        origin->is_restricted =
            origin->kind == ORIGIN_WORD &&
            promises_restrict(&pass->optimizer->settings->promises, pass->function, demangled,
                              origin->symbol->position, origin->begin, origin->end);
    }
    for (uint32_t i = 0; i < origins->count; i++)
        for (uint32_t j = 0; j < origins->count; j++)
            if ((wild & (ORIGIN_BIT(i) | ORIGIN_BIT(j))) ||
                may_be_same(pass, &origins->items[i], &origins->items[j]))
                origins->items[i].aliases |= ORIGIN_BIT(j);
}

Origins *origins_of(Pass *pass) {
    if (pass->analyses.origins)
        return pass->analyses.origins;
    Origins *origins = pass->analyses.origins = NEW(pass->arena, Origins);
    if (!pass->function->is_kernel)
        find_exposed_inputs(pass, origins);
    trace_provenance(pass, origins);

    origins->global = origins_of_kind(origins, ORIGIN_VARIABLE) |
                      (pass->function->is_kernel ? origins_of_kind(origins, ORIGIN_WORD) : 0);
    fill_slots(pass, origins);
    OriginSet pointers = 0;
    EACH_INSTR (stmt, pass->function)
        pointers |= find_escapes(pass, origins, stmt);
    spread_escapes(pass, origins);
    /* A pointer that is scaled after all may have turned into any address. */
    origins->wild = pointers & origins->multiplied & ~low_mask(FIXED_ORIGINS);
    find_aliases(pass, origins, origins->wild);
    return origins;
}

Space provenance_space(const Origins *origins, Provenance address) {
    /* However a kernel's own pointers are mixed, nothing in the mix is outside the global space. */
    if (origins->settled && address.bases && !(address.traits & MAY_LACK_BASE) &&
        !(address.taint & ~origins->global))
        return SPACE_GLOBAL;
    if (!origins->settled || !address.spaces || lowest_bit(address.spaces) != address.spaces ||
        (address.traits & MAY_LACK_BASE))
        return SPACE_GENERIC;
    Space space = (Space)__builtin_ctz(address.spaces);
    if (space == SPACE_GLOBAL && (address.traits & MAY_BE_OFFSET) &&
        (address.taint & (OUTSIDE_GLOBAL | origins_of_kind(origins, ORIGIN_PARAMETER))))
        return SPACE_GENERIC;
    return space;
}

Space space_of(Pass *pass, const Operand *address) {
    Origins *origins = origins_of(pass);
    if (address->kind == OPERAND_SYMBOL)
        return address->symbol->space <= SPACE_CONST ? address->symbol->space : SPACE_GENERIC;
    return provenance_space(origins, provenance_at(pass, origins, address));
}

Footprint footprint_of(Pass *pass, const Stmt *access) {
    Origins *origins = origins_of(pass);
    const Operand *address = address_of(access);
    Space space = access->mnemonic->space;
    if (space == SPACE_GENERIC && address)
        space = space_of(pass, address);
    switch (space) {
    case SPACE_SHARED:
    case SPACE_CLUSTER:
        return (Footprint){ORIGIN_BIT(ORIGIN_SHARED), SPACE_SHARED};
    case SPACE_LOCAL:
    case SPACE_PARAM:
        return (Footprint){ORIGIN_BIT(ORIGIN_LOCAL), SPACE_LOCAL};
    case SPACE_CONST:
        return (Footprint){ORIGIN_BIT(ORIGIN_CONST), SPACE_CONST};
    default:
        break;
    }
    if (!address || !origins->settled)
        return (Footprint){EVERYTHING, SPACE_GENERIC};
    Provenance provenance = provenance_at(pass, origins, address);
    /* If what was taken for the pointer cannot be global, something else in the address is. */
    if (space == SPACE_GLOBAL && (provenance.bases & OUTSIDE_GLOBAL))
        provenance.traits |= MAY_LACK_BASE;
    return (Footprint){pointed_into(provenance), space};
}

static Footprint writes_of_call(Pass *pass, const Stmt *call) {
    const Summary *summary = summary_of_call(pass, call);
    Origins *origins = origins_of(pass);
    if (!summary || !origins->settled)
        return (Footprint){EVERYTHING, SPACE_GENERIC};
    Footprint written = {summary->writes_elsewhere ? ORIGIN_BIT(ORIGIN_LOADED) : 0, SPACE_GENERIC};
    Operands arguments = call_parts(call).arguments;
    for (uint32_t i = 0; i < arguments.count; i++) {
        Provenance argument = argument_provenance(pass, origins, &arguments.items[i]);
        if (i >= 64 || (summary->writes_inputs >> i & 1))
            written.origins |= pointed_into(argument);
        /* What the callee takes for an offset may be the distance to another buffer, or its
         * address, divided. */
        if ((summary->writes_inputs || summary->writes_elsewhere) &&
            (argument.traits & (IS_DIFFERENCE | WAS_DIVIDED)))
            written.origins |= argument.taint;
    }
    return written;
}

Footprint writes_of(Pass *pass, const Stmt *stmt) {
    switch (stmt->mnemonic->effects.memory) {
    case MEMORY_ANY:
        return is_opcode(stmt, OP_CALL) ? writes_of_call(pass, stmt)
                                        : (Footprint){EVERYTHING, SPACE_GENERIC};
    case MEMORY_WRITES_SHARED:
        return (Footprint){ORIGIN_BIT(ORIGIN_SHARED), SPACE_SHARED};
    case MEMORY_UPDATES:
    case MEMORY_WRITES:
        return slot_accessed(stmt) ? (Footprint){0} : footprint_of(pass, stmt);
    default:
        return (Footprint){0};
    }
}

Footprint reads_of(Pass *pass, const Stmt *stmt) {
    const Summary *summary = is_opcode(stmt, OP_CALL) ? summary_of_call(pass, stmt) : NULL;
    switch (stmt->mnemonic->effects.memory) {
    case MEMORY_UPDATES:
    case MEMORY_READS:
        return stmt->mnemonic->space == SPACE_PARAM ? (Footprint){0} : footprint_of(pass, stmt);
    case MEMORY_WRITES:
    case MEMORY_NONE:
        return (Footprint){0};
    default:
        return (Footprint){summary && !summary->reads ? 0 : EVERYTHING, SPACE_GENERIC};
    }
}

Order order_of(const Pass *pass, const Stmt *stmt) {
    const Summary *summary = is_opcode(stmt, OP_CALL) ? summary_of_call(pass, stmt) : NULL;
    return summary ? summary->order : (Order)stmt->mnemonic->effects.order;
}

OriginSet aliases_of(const Origins *origins, OriginSet set) {
    OriginSet aliases = 0;
    if (set == EVERYTHING)
        return set;
    EACH_BIT (bit, set)
        aliases |= origins->items[bit].aliases;
    return aliases;
}

bool may_overlap(const Origins *origins, Footprint a, Footprint b) {
    if (a.space != SPACE_GENERIC && b.space != SPACE_GENERIC && a.space != b.space)
        return false;
    return (aliases_of(origins, a.origins) & b.origins) != 0;
}

/* Only a promise or a variable makes may_be_same false for two global origins. */
const Stmt *store_that_aliases_all(const Pass *pass) {
    const Stmt *store = NULL;
    if (pass->optimizer->settings->promises.rules.count ||
        (pass->function->annotations & ANNOTATION_RESTRICT))
        return NULL;
    for (uint32_t i = 0; i < pass->cfg->reachable; i++)
        EACH_IN_BLOCK (stmt, pass->cfg->order[i]) {
            if (stmt->mnemonic->effects.order == ORDER_WAITS)
                return NULL;
            if (!store && is_opcode(stmt, OP_ST) && stmt->mnemonic->space == SPACE_GLOBAL)
                store = stmt;
            EACH_OPERAND (operand, stmt)
                if (operand->kind == OPERAND_SYMBOL && operand->symbol->space == SPACE_GLOBAL)
                    return NULL;
        }
    return store;
}
