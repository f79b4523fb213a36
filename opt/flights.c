/* Left to itself, ptxas starts loads early only as far as it can keep its warps. But it takes a
 * limit on registers for leave to use them all, and so it does launch bounds that name a number of
 * blocks, or any in relocatable code. Then the loads that may pass a store are rationed here. */
#include "opt/flights.h"

#include "opt/analysis/pressure.h"
#include "opt/cost.h"

enum {
    UNROLLED_TIMES = 4,
    LONGEST_UNROLLED = 64,   /* instructions in a loop that ptxas unrolls */
    LONGEST_PREDICATED = 32, /* in a block that it schedules with the one before */
};

/* Code that ptxas schedules as one. */
typedef struct Run {
    const Loop *loop;
    bool has_store;
    int32_t words; /* of the loads that may have started early */
} Run;

static bool fills_its_limit(const Pass *pass) {
    const Function *function = pass->function;
    const Settings *settings = pass->optimizer->settings;
    if (function->max_registers)
        return true;
    return stated_threads(function) ? function->min_blocks || settings->relocatable
                                    : settings->max_registers;
}

static bool is_global_access(const Stmt *stmt) {
    return stmt->mnemonic->space <= SPACE_GLOBAL && address_of(stmt);
}

static bool is_unrolled_with_stores(const Pass *pass, const Block *block) {
    if (!is_header(block) || block->loop->latch != block || size_of_block(block) > LONGEST_UNROLLED)
        return false;
    bool has_store = false;
    for (const Stmt *stmt = block->first; stmt != block->last; stmt = stmt->next) {
        if (is_pragma(pass->function, stmt, "nounroll"))
            return false;
        has_store |= is_opcode(stmt, OP_ST) && is_global_access(stmt);
    }
    return has_store;
}

const bool *find_costly_flights(Pass *pass) {
    const Cfg *cfg = pass->cfg;
    bool *is_costly = NEW_ARRAY(pass->scratch, bool, cfg->stmt_count);
    if (!fills_its_limit(pass) || pass->optimizer->settings->passes_were_named)
        return is_costly;
    int32_t most = most_live_for_same_warps(pass);
    Run run = {0};
    for (const Block *block = cfg->blocks; block < cfg->blocks + cfg->count; block++) {
        if (block->loop != run.loop || size_of_block(block) > LONGEST_PREDICATED)
            run = (Run){block->loop};
        int32_t copies = is_unrolled_with_stores(pass, block) ? UNROLLED_TIMES : 1;
        EACH_IN_BLOCK (stmt, block) {
            if (!is_global_access(stmt))
                continue;
            if (!is_opcode(stmt, OP_LD)) {
                run.has_store = true;
                continue;
            }
            int32_t early = run.has_store ? copies : copies - 1;
            run.words += early * (int32_t)((access_size(stmt) + 3) / 4);
            Stretch here = {stmt->index, stmt->index};
            is_costly[stmt->index] =
                early && add_pressure(pass, WORD_FILE, here, 0) + run.words > most;
        }
    }
    return is_costly;
}
