#include "opt/passes/reuse_loads/budget.h"

static int64_t *budget_of(Reuse *reuse, const Loop *loop) {
    return &reuse->budget
                .loops[loop ? reuse->budget.outermost[loop->id] : reuse->pass->cfg->loop_count];
}

void refill_budget(Reuse *reuse) {
    const Cfg *cfg = reuse->pass->cfg;
    Budget *budget = &reuse->budget;
    budget->function = STEPS_A_FUNCTION + (int64_t)STEPS_A_STATEMENT * cfg->stmt_count;
    budget->loops = NEW_ARRAY(reuse->pass->scratch, int64_t, cfg->loop_count + 1);
    budget->outermost = NEW_ARRAY(reuse->pass->scratch, uint32_t, cfg->loop_count);
    for (uint32_t id = 0; id < cfg->loop_count; id++) {
        const Loop *parent = cfg->loops[id]->parent;
        budget->outermost[id] = parent ? budget->outermost[parent->id] : id;
    }
    for (uint32_t id = 0; id < cfg->count; id++)
        if (cfg->blocks[id].loop)
            *budget_of(reuse, cfg->blocks[id].loop) +=
                (int64_t)STEPS_AN_EVENT_IN_LOOP * (reuse->first[id + 1] - reuse->first[id] + 1);
}

void begin_search(Reuse *reuse, const Event *access) {
    Budget *budget = &reuse->budget;
    budget->search = STEPS_A_SEARCH;
    budget->loop = budget_of(reuse, block_of(reuse->pass->cfg, access->stmt)->loop);
    budget->access = access->stmt;
    budget->ran_out = false;
}

static bool draw(int64_t *account, uint32_t steps) {
    if (*account < steps)
        return false;
    *account -= steps;
    return true;
}

bool spend(Reuse *reuse, uint32_t steps) {
    Budget *budget = &reuse->budget;
    if (!budget->ran_out && (draw(&budget->search, steps) || draw(budget->loop, steps) ||
                             draw(&budget->function, steps)))
        return true;
    budget->ran_out = true;
    budget->first_loss = budget->first_loss ? budget->first_loss : budget->access;
    return false;
}
