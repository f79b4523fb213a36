#include "opt/analysis/alias/origins.h"

#include "opt/analysis/alias/escapes.h"
#include "opt/analysis/alias/groups.h"
#include "opt/analysis/alias/pools.h"
#include "opt/analysis/alias/system_calls.h"

#include <string.h>

#define EVERYTHING (~(OriginSet)0)

static OriginSet groups_of(const Origins *origins, OriginSet set) {
    OriginSet groups = 0;
    EACH_BIT (bit, set)
        groups |= origins->items[bit].group;
    return groups;
}

/* The bases alone, where nothing else in the address can have led away from them. Only a promise
 * says that of a term as wide as a pointer. */
static OriginSet pointed_into(const Origins *origins, Provenance address) {
    if ((address.traits & MAY_LACK_BASE) || !address.bases)
        return address.taint | ELSEWHERE;
    OriginSet others = address.taint & ~address.bases;
    bool may_leave = ((address.traits & ADDS_BASE) && (address.bases & ~origins->promised)) ||
                     ((address.traits & HIDDEN) && (address.bases & origins->escaped)) ||
                     (others & groups_of(origins, address.bases) & ~ELSEWHERE);
    return may_leave ? address.taint : address.bases;
}

/* C's rule: memory that is written, and reached through a restrict pointer, is reached through
 * nothing else. */
static bool may_be_same(const Pass *pass, const Origins *origins, uint32_t i, uint32_t j) {
    const Origin *a = &origins->items[i];
    const Origin *b = &origins->items[j];
    if (a->kind > b->kind)
        return may_be_same(pass, origins, j, i);
    bool is_promised = origins->restricted & (ORIGIN_BIT(i) | ORIGIN_BIT(j));
    if (a == b || a->kind == ORIGIN_OVERFLOW || b->kind == ORIGIN_OVERFLOW)
        return true;
    if (a->kind == ORIGIN_UNKNOWN)
        return !is_promised || b->escape;
    if (b->kind != ORIGIN_WORD)
        return a->kind == ORIGIN_VARIABLE && b->kind == ORIGIN_VARIABLE &&
               a->symbol->linkage == LINKAGE_EXTERN && b->symbol->linkage == LINKAGE_EXTERN;
    if (a->kind < ORIGIN_VARIABLE)
        return !pass->function->is_kernel || b->symbol->space == SPACE_CONST;
    if (a->tested && b->tested && (a->tested->differs_from & b->tested->bit))
        return false;
    return (a->kind == ORIGIN_WORD && words_overlap(a, b)) || !is_promised;
}

static void find_restricted(Pass *pass, Origins *origins) {
    EACH_BIT (bit, origins_of_kind(origins, ORIGIN_WORD) & ~origins->pools) {
        const Origin *word = &origins->items[bit];
        if (is_restricted_word(pass, word->symbol, word->begin, word->end))
            origins->restricted |= ORIGIN_BIT(bit);
    }
}

/* Each member of a group stands for all the others. */
static void find_aliases(Pass *pass, Origins *origins) {
    OriginSet own[MOST_ORIGINS] = {0};
    for (uint32_t i = 0; i < origins->count; i++)
        for (uint32_t j = i; j < origins->count; j++)
            if (may_be_same(pass, origins, i, j)) {
                own[i] |= origins->items[j].group;
                own[j] |= origins->items[i].group;
            }
    for (uint32_t i = 0; i < origins->count; i++)
        EACH_BIT (member, origins->items[i].group)
            origins->items[i].aliases |= own[member];
}

bool uses_clusters(const Module *module, const Function *function) {
    enum { FIRST_WITH_CLUSTERS = 90 };
    for (const Stmt *stmt = function->first; module->sm >= FIRST_WITH_CLUSTERS && stmt;
         stmt = stmt->next)
        if (is_opcode(stmt, OP_MAPA) ||
            (is_opcode(stmt, OP_OTHER) && strstr(stmt->mnemonic->text, "cluster")))
            return true;
    return false;
}

/* Returns false if it should be done again with pools. `origins` is blank. */
static bool follow_origins(Pass *pass, Origins *origins) {
    for (; origins->count < FIXED_ORIGINS; origins->count++)
        origins->items[origins->count].kind = (OriginKind)origins->count;
    if (origins->is_crowded)
        form_pools(pass, origins);
    if (!pass->function->is_kernel)
        find_exposed_inputs(pass, origins);
    trace_provenance(pass, origins);
    if (!needs_pools(origins))
        find_escapes(pass, origins);
    return !needs_pools(origins);
}

Origins *origins_of(Pass *pass) {
    if (pass->analyses.origins)
        return pass->analyses.origins;
    Origins *origins = pass->analyses.origins = NEW(pass->arena, Origins);
    if (!follow_origins(pass, origins)) {
        *origins = (Origins){.is_crowded = true};
        follow_origins(pass, origins);
    }
    origins->uses_clusters = pass->function->is_kernel && !pass->function->has_calls
                                 ? uses_clusters(pass->module, pass->function)
                                 : pass->optimizer->uses_clusters;
    origins->settled &= !pass->function->hides_distances;
    find_restricted(pass, origins);
    find_groups(pass, origins);
    origins->promised =
        is_same_or_disjoint(pass) ? origins_of_kind(origins, ORIGIN_WORD) : origins->restricted;
    find_aliases(pass, origins);
    return origins;
}

Space space_of(Pass *pass, const Operand *address) {
    Origins *origins = origins_of(pass);
    if (address->kind == OPERAND_SYMBOL)
        return address->symbol->space <= SPACE_CONST ? address->symbol->space : SPACE_GENERIC;
    Provenance value = provenance_at(pass, origins, address);
    if (!origins->settled || !value.spaces || !has_one_bit_at_most(value.spaces) ||
        (value.traits & MAY_LACK_BASE) || ((value.traits & HIDDEN) && origins->leaks_window))
        return SPACE_GENERIC;
    /* The distance to another block's shared memory is as small as an index, and the same in
     * every launch. */
    if (value.spaces == 1U << SPACE_SHARED && value.taint != ORIGIN_BIT(ORIGIN_SHARED) &&
        origins->uses_clusters)
        return SPACE_GENERIC;
    return (Space)__builtin_ctz(value.spaces);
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
    return (Footprint){pointed_into(origins, provenance), space};
}

static bool only_prints(Pass *pass, Origins *origins, const Stmt *call) {
    Call parts = call_parts(call);
    if (!is_printf(parts.callee) || !parts.arguments.count)
        return false;
    OriginSet formats =
        pointed_into(origins, argument_provenance(pass, origins, parts.arguments.items));
    EACH_BIT (bit, formats)
        if (origins->items[bit].kind != ORIGIN_VARIABLE || origins->items[bit].is_pool ||
            !is_format_that_only_prints(pass->module, origins->items[bit].symbol))
            return false;
    return true;
}

static Footprint writes_of_call(Pass *pass, const Stmt *call) {
    const Summary *summary = summary_of_call(pass, call);
    Origins *origins = origins_of(pass);
    if (!summary || !origins->settled)
        return (Footprint){EVERYTHING, SPACE_GENERIC};
    if (only_prints(pass, origins, call))
        return (Footprint){0};
    Footprint written = {summary->writes_elsewhere ? ELSEWHERE : 0, SPACE_GENERIC};
    Operands arguments = call_parts(call).arguments;
    OriginSet passed = 0;
    for (uint32_t i = 0; i < arguments.count; i++) {
        Provenance argument = argument_provenance(pass, origins, &arguments.items[i]);
        if (i >= 64 || (summary->writes_inputs >> i & 1))
            written.origins |= pointed_into(origins, argument);
        else if (may_be_several(origins, argument.taint & ~ELSEWHERE))
            passed |= argument.taint;
    }
    /* What the callee takes for an index may be the distance to another buffer. */
    if (written.origins && (summary->writes_elsewhere || (passed & written.origins)))
        written.origins |= passed;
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
    if (promises_part_pointers(&pass->optimizer->settings->promises, pass->function))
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
