#include "opt/cost.h"

#include "opt/analysis/pressure.h"

enum {
    REGISTER_FILE = 65536,
    COMFORTABLE = 96, /* past this a kernel loses more in occupancy than a saved load gives back */
    PREDICATES = 7,
    CARRIED_PREDICATES = 3, /* round a loop, whose body needs the others */
    MOST_GROWTH = 64,
    LARGEST_GROWN = 1024,
};

/* Bytes of frame that ptxas itself turns into selects: at no more than the price of one load from
 * elsewhere, and at any price. It leaves a larger one that a loop indexes in memory. */
enum { SELECTED_FOR_FREE = 16, SELECTED_IN_LOOP = 32 };

int64_t price_of_indexing(int64_t frame_size, uint64_t reach, bool is_in_loop) {
    if (frame_size <= SELECTED_FOR_FREE)
        return 0;
    return PRICE_OF_LOCAL_LOAD + (is_in_loop && reach > SELECTED_IN_LOOP ? 0 : PRICE_OF_FRAME);
}

static int32_t register_limit(const Pass *pass) {
    const Function *function = pass->function;
    uint32_t for_module = pass->optimizer->settings->max_registers;
    const uint32_t *sizes =
        function->required_threads[0] ? function->required_threads : function->max_threads;
    uint64_t threads = (uint64_t)sizes[0] * sizes[1] * sizes[2] *
                       (function->min_blocks ? function->min_blocks : 1);
    uint64_t allowed = threads ? REGISTER_FILE / threads : UINT8_MAX;
    if (function->max_registers && function->max_registers < allowed)
        allowed = function->max_registers;
    if (for_module && for_module < allowed)
        allowed = for_module;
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
    if (add_pressure(pass, WORD_FILE, held, 0) + words > register_limit(pass))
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
