/* promote-nc: `ld.global` becomes `ld.global.nc` where nothing can write the bytes during the grid.
 *
 * No fence, barrier or acquire orders an .nc load. So the kernel must neither write that memory nor
 * have any way to wait for, or signal to, someone else who does. A `.func` cannot know what its
 * callers write. */
#include "opt/analysis/alias/origins.h"
#include "opt/flights.h"

static const char may_alias[] =
    "a store may write the same memory; --restrict promises that parameters do not overlap";

static const char too_many[] = "the kernel has more pointers than the analysis tells apart";

typedef struct Hazards {
    const Stmt *wait;
    const bool *is_costly;            /* by Stmt.index */
    const Stmt *writer[MOST_ORIGINS]; /* the first that may write each origin's memory */
    uint32_t written_zones;           /* bit 0 stands for all writers that have none */
} Hazards;

static bool is_candidate(const Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    /* .nc would override a cache operator, and cannot go with .volatile or an ordering. */
    return mnemonic->opcode == OP_LD && mnemonic->space == SPACE_GLOBAL && address_of(stmt) &&
           !(mnemonic->modifiers & ~(MOD_WEAK | MOD_CACHE_HINT));
}

static const Stmt *first_wait(const Pass *pass) {
    for (uint32_t i = 0; i < pass->cfg->reachable; i++)
        EACH_IN_BLOCK (stmt, pass->cfg->order[i])
            if (order_of(pass, stmt) == ORDER_WAITS || polls(pass, stmt))
                return stmt;
    return NULL;
}

static void find_writers(Pass *pass, Hazards *hazards) {
    const Origins *origins = origins_of(pass);
    OriginSet written = 0;
    for (uint32_t i = 0; i < pass->cfg->reachable; i++)
        EACH_IN_BLOCK (stmt, pass->cfg->order[i]) {
            Footprint footprint = writes_of(pass, stmt);
            if (footprint.space != SPACE_GENERIC && footprint.space != SPACE_GLOBAL)
                continue;
            hazards->written_zones |= footprint.origins ? 1U << stmt->zone : 0;
            OriginSet aliases = aliases_of(origins, footprint.origins);
            EACH_BIT (bit, aliases & ~written)
                hazards->writer[bit] = stmt;
            written |= aliases;
        }
}

static const char *why_not_alone(const Stmt *wait) {
    if (is_opcode(wait, OP_CALL))
        return "a call may write anything, or wait for another writer";
    return is_opcode(wait, OP_ST) || is_opcode(wait, OP_RED)
               ? "the kernel can let another writer begin"
               : "the kernel can wait for another writer";
}

static const char *why_written(Pass *pass, uint32_t origin, const Stmt *writer) {
    const Origins *origins = origins_of(pass);
    if (!(origins->restricted & ORIGIN_BIT(origin)))
        return may_alias;
    OriginSet both = ORIGIN_BIT(origin) | writes_of(pass, writer).origins;
    return origins->is_crowded && (both & shared_bits(origins)) ? too_many
                                                                : "the same buffer may be written";
}

static const char *obstacle(Pass *pass, const Hazards *hazards, const Stmt *load,
                            const Stmt **cause) {
    *cause = hazards->wait;
    if (hazards->wait)
        return why_not_alone(hazards->wait);
    const Zones *zones = load->zone ? &pass->fast_path->zones : NULL;
    if (zones && zones->hold_for_launch && !(hazards->written_zones & ~zones->apart[load->zone]))
        return NULL;
    const Origins *origins = origins_of(pass);
    if (!origins->settled)
        return "the origins of addresses did not settle within the budget";
    OriginSet read = footprint_of(pass, load).origins;
    if (read & ORIGIN_BIT(ORIGIN_OVERFLOW))
        return too_many;
    EACH_BIT (bit, read) {
        const Origin *origin = &origins->items[bit];
        if (origin->kind != ORIGIN_WORD && origin->kind != ORIGIN_VARIABLE)
            return "the address may come from somewhere other than a parameter or a variable";
        if ((*cause = hazards->writer[bit]))
            return why_written(pass, (uint32_t)bit, *cause);
        if (origin->kind == ORIGIN_WORD && (*cause = origin->escape))
            return origin->is_pool || origins->items[ORIGIN_OVERFLOW].escape
                       ? too_many
                       : "the pointer escapes";
    }
    return NULL;
}

static void promote_load(Pass *pass, const Hazards *hazards, Stmt *load) {
    const Stmt *cause;
    const char *why = obstacle(pass, hazards, load, &cause);
    if (why) {
        remark_missed(pass, load, why, cause);
    } else if (hazards->is_costly[load->index]) {
        remark_missed(pass, load, "ptxas would load this early, into registers that cost warps",
                      NULL);
    } else if (begin_rewrite(pass, load, "the load is non-coherent now")) {
        set_modifier(pass->function, load, "weak", NULL, NULL);
        set_modifier(pass->function, load, NULL, "nc", "global");
    }
}

static void run(Pass *pass) {
    if (!pass->function->is_kernel)
        return;
    StmtList loads = {0};
    EACH_INSTR (stmt, pass->function)
        if (is_candidate(stmt) && is_reachable(block_of(pass->cfg, stmt)))
            PUSH(pass->scratch, loads, stmt);
    if (!loads.count)
        return;
    if (!is_available(pass->module, "ld.nc")) {
        remark_missed(pass, loads.items[0], "ld.global.nc needs .version 3.1 and sm_32", NULL);
        return;
    }
    const Stmt *store = pass->fast_path ? NULL : store_that_aliases_all(pass);
    for (uint32_t i = 0; store && i < loads.count; i++)
        remark_missed(pass, loads.items[i], may_alias, store);
    if (store)
        return;
    Hazards hazards = {first_wait(pass), find_costly_flights(pass)};
    if (!hazards.wait)
        find_writers(pass, &hazards);
    EACH_POINTER (load, loads)
        promote_load(pass, &hazards, load);
}

const PassInfo promote_nc_pass = {
    {"promote-nc", "use ld.global.nc for memory that nothing can write during the kernel", true},
    run,
    .needs_wide_addresses = true,
    .needs_origins = true,
    .keeps_analyses = true};
