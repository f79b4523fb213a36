#include "opt/cost.h"

#include "ir/occupancy.h"
#include "opt/analysis/pressure.h"

enum {
    OWN_REGISTERS = 10, /* that ptxas takes beyond the values that are live */
    COMFORTABLE = 96, /* past this a kernel loses more in occupancy than a saved load gives back */
    PREDICATES = 7,
    CARRIED_PREDICATES = 3, /* round a loop, whose body needs the others */
    MOST_GROWTH = 64,
    LARGEST_GROWN = 1024,
    TIMES_ROUND = 4,
    MOST_TIMES = 64,
    USES_OF_CONDITION = 2,
    DELAY_OF_ACCESS = 4,
    DELAY_OF_WAIT = 12,
    LEAST_SAVED = 4,
    LEAST_PERCENT = 3,
    MOST_PERCENT = 10,
    SIZE_A_PERCENT = 250,
    LOOP_PERCENT = 5,
};

/* Bytes of frame that ptxas itself turns into selects: at no more than the price of one load from
 * elsewhere, and at any price. It leaves a larger one that a loop indexes in memory. */
enum { SELECTED_FOR_FREE = 16, SELECTED_IN_LOOP = 32 };

int64_t price_of_indexing(int64_t frame_size, uint64_t reach, bool is_in_loop) {
    if (frame_size <= SELECTED_FOR_FREE)
        return 0;
    return PRICE_OF_LOCAL_LOAD + (is_in_loop && reach > SELECTED_IN_LOOP ? 0 : PRICE_OF_FRAME);
}

static uint32_t registers_allowed(const Pass *pass) {
    const Function *function = pass->function;
    uint32_t for_module = pass->optimizer->settings->max_registers;
    uint64_t threads = stated_threads(function) * (function->min_blocks ? function->min_blocks : 1);
    uint64_t allowed = threads ? REGISTER_FILE / threads : UINT8_MAX;
    if (function->max_registers && function->max_registers < allowed)
        allowed = function->max_registers;
    if (for_module && for_module < allowed)
        allowed = for_module;
    return allowed < UINT8_MAX ? (uint32_t)allowed : UINT8_MAX;
}

int32_t most_live_for_same_warps(Pass *pass) {
    Stretch whole = {0, pass->cfg->stmt_count};
    uint32_t used = (uint32_t)add_pressure(pass, WORD_FILE, whole, 0) + OWN_REGISTERS;
    uint32_t sm = pass->module->sm;
    uint32_t threads = (uint32_t)stated_threads(pass->function);
    uint32_t warps = resident_warps(sm, used, threads);
    for (uint32_t most = used; most < registers_allowed(pass); most++)
        if (resident_warps(sm, most + 1, threads) < warps)
            return (int32_t)most - OWN_REGISTERS;
    return INT32_MAX;
}

static int32_t register_limit(const Pass *pass, Cost cost) {
    uint32_t allowed = registers_allowed(pass);
    if (cost.empties_frame)
        return (int32_t)(allowed * 7 / 8);
    /* ptxas needs some of its own, and schedules loads early. */
    return allowed * 5 / 8 < COMFORTABLE ? (int32_t)(allowed * 5 / 8) : COMFORTABLE;
}

static Objection book_registers(Pass *pass, Cost cost) {
    Stretch held =
        cost.loop ? stretch_of_loop(pass, cost.loop) : stretch_between(pass, cost.from, cost.to);
    int32_t words = (int32_t)(cost.bytes + 3) / 4;
    int32_t predicates = (int32_t)cost.predicates;
    if (predicates &&
        (cost.loop
             ? add_carried_predicates(pass, cost.loop, 0) + cost.predicates > CARRIED_PREDICATES
             : add_pressure(pass, PREDICATE_FILE, held, 0) + predicates > PREDICATES))
        return NEEDS_PREDICATES;
    int32_t live = add_pressure(pass, WORD_FILE, held, 0) + words;
    if (live > register_limit(pass, cost) ||
        (cost.must_keep_warps && live > most_live_for_same_warps(pass)))
        return NEEDS_REGISTERS;
    add_pressure(pass, WORD_FILE, held, words);
    if (predicates && cost.loop)
        add_carried_predicates(pass, cost.loop, cost.predicates);
    else if (predicates)
        add_pressure(pass, PREDICATE_FILE, held, predicates);
    return NO_OBJECTION;
}

Objection weigh(Pass *pass, Cost cost) {
    if (cost.time > 0)
        return IS_SLOWER;
    if (cost.growth > MOST_GROWTH || cost.size > LARGEST_GROWN)
        return GROWS_TOO_MUCH;
    return cost.from || cost.loop ? book_registers(pass, cost) : NO_OBJECTION;
}

bool grows_within_reason(const Pass *pass, int64_t added) {
    return added <= MOST_GROWTH + pass->cfg->stmt_count / 8;
}

bool inlining_pays(int64_t size, uint32_t calls, bool frees_frame) {
    enum { SMALL = 64, WORTH_A_FRAME = 256, COPIES_OF_THE_LARGEST = 8 };
    int64_t largest = frees_frame ? WORTH_A_FRAME : SMALL;
    return size <= largest && (size - SIZE_OF_CALL) * calls <= COPIES_OF_THE_LARGEST * largest;
}

int64_t times_counted(const Block *block) {
    int64_t times = 1;
    for (const Loop *loop = block->loop; loop && times < MOST_TIMES; loop = loop->parent)
        times *= TIMES_ROUND;
    return times;
}

/* A condition mostly serves several rewrites, and the whole is weighed again at the end. */
bool testing_pays(const Block *block, int added, int saved) {
    return added <= USES_OF_CONDITION * saved * times_counted(block);
}

static int instructions_for_division(const Stmt *stmt) {
    Type type = stmt->mnemonic->type;
    bool is_signed = type.kind == CLASS_SIGNED;
    if (type.kind == CLASS_FLOAT)
        return 8;
    if (stmt->operands[2].kind == OPERAND_INTEGER)
        return (2 + 2 * is_signed) * (type.bits == 64 ? 4 : 1);
    /* For 64 bits it is a call, whose body is not counted. */
    return type.bits == 64 ? 10 : is_signed ? 25 : 18;
}

int instructions_for(const Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    bool is_wide = type_is_integer(mnemonic->type) && mnemonic->type.bits == 64;
    switch (mnemonic->opcode) {
    case OP_MOV:
    case OP_CVTA:
        return 0;
    case OP_LD:
        return mnemonic->space != SPACE_PARAM && mnemonic->space != SPACE_CONST;
    case OP_CVT:
        return !type_is_integer(mnemonic->type) || !type_is_integer(mnemonic->source_type) ||
               (is_wide && mnemonic->source_type.kind == CLASS_SIGNED);
    case OP_DIV:
    case OP_REM:
        return instructions_for_division(stmt);
    case OP_MUL:
    case OP_MAD:
        return !is_wide ? 1 : stmt->operands[2].kind == OPERAND_INTEGER ? 3 : 4;
    case OP_SHL:
    case OP_ST:
    case OP_ATOM:
    case OP_RED:
    case OP_OTHER:
        return 1;
    default:
        return 1 + is_wide;
    }
}

int64_t size_of_block(const Block *block) {
    int64_t size = 0;
    EACH_IN_BLOCK (stmt, block)
        size += instructions_for(stmt);
    return size;
}

int64_t *estimate_loops(Arena *arena, const Cfg *cfg) {
    int64_t *sizes = NEW_ARRAY(arena, int64_t, cfg->loop_count);
    for (uint32_t i = 0; i < cfg->reachable; i++)
        if (cfg->order[i]->loop)
            sizes[cfg->order[i]->loop->id] += size_of_block(cfg->order[i]);
    return sizes;
}

bool matters_in_loop(int saved, int64_t loop_size) {
    return 40 * (int64_t)saved >= loop_size;
}

/* In instructions, beyond their own. A load that ptxas must keep below a store waits anew. */
static int64_t delay_in_block(const Block *block) {
    int64_t delay = 0;
    bool is_behind_store = false;
    EACH_IN_BLOCK (stmt, block) {
        const Mnemonic *mnemonic = stmt->mnemonic;
        if (mnemonic->space > SPACE_GLOBAL || !address_of(stmt))
            continue;
        bool is_coherent = mnemonic->opcode == OP_LD && !(mnemonic->modifiers & MOD_NC);
        delay +=
            DELAY_OF_ACCESS + is_coherent + (is_coherent && is_behind_store ? DELAY_OF_WAIT : 0);
        is_behind_store = mnemonic->opcode != OP_LD || (is_behind_store && !is_coherent);
    }
    return delay;
}

int64_t delay_of(int64_t accesses, int64_t waits) {
    return accesses * DELAY_OF_ACCESS + waits * DELAY_OF_WAIT;
}

Estimate estimate(const Cfg *cfg) {
    const Stmt *fallback = cfg->function->fallback;
    Estimate total = {0};
    for (uint32_t i = 0; i < cfg->reachable; i++) {
        if (fallback && cfg->order[i]->first->index >= fallback->index)
            continue;
        int64_t size = size_of_block(cfg->order[i]);
        total.size += size;
        int64_t delay = delay_in_block(cfg->order[i]) * times_counted(cfg->order[i]);
        total.delay += delay;
        total.delay_in_loops += cfg->order[i]->loop ? delay : 0;
        total.work += size * times_counted(cfg->order[i]);
    }
    return total;
}

/* A second version costs ptxas's time and the cubin's size, so a large one must gain more. */
static int64_t percent_asked(Estimate original) {
    int64_t percent = LEAST_PERCENT + original.size / SIZE_A_PERCENT;
    return percent < MOST_PERCENT ? percent : MOST_PERCENT;
}

bool version_pays(Estimate original, Estimate fast) {
    int64_t shorter = original.size - fast.size;
    int64_t quicker = time_saved(original, fast);
    int64_t percent = percent_asked(original);
    return (shorter >= LEAST_SAVED && 100 * shorter >= percent * original.size && quicker > 0) ||
           100 * quicker >= (percent + LOOP_PERCENT) * original.work;
}

bool tuning_pays(Estimate original, Estimate tuned) {
    return tuned.size <= original.size && 100 * time_saved(original, tuned) >= 2 * original.work;
}
