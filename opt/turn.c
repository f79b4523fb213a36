#include "opt/turn.h"

#include "ir/verify.h"

#include <string.h>

static void give_up(Turn *turn, const char *why) {
    if (turn->optimizer->settings->remarks)
        add_remark(turn->optimizer, (Remark){REMARK_MISSED, why, .function = turn->function,
                                             .at = site_of(turn->function, turn->function->first)});
}

static const char *phase_of(const PassInfo *pass) {
    const char *phase = NULL;
    for (const PhaseRow *row = phase_rows; row->phase || pass_table[row->pass] != pass; row++)
        phase = row->phase ? row->phase : phase;
    return phase;
}

/* No pass is to blame for a function that came ill-typed. */
static const char *find_fault(Turn *turn, const Stmt **where) {
    const Function *function = turn->function;
    const char *fault = verify_structure(&turn->analyses, turn->pass.ssa, where);
    while (function->clone_of)
        function = function->clone_of;
    FunctionRecord *record = record_of(turn->optimizer, function);
    if (fault || record->is_ill_typed || !(fault = verify_types(turn->function, where)) ||
        turn->function->changed)
        return fault;
    record->is_ill_typed = true;
    fault = arena_format(&turn->analyses, "%s, so this function's types are not verified", fault);
    add_remark(turn->optimizer, (Remark){REMARK_WARNING, fault, .function = function,
                                         .at = site_of(function, *where)});
    return NULL;
}

static bool verify(Turn *turn, const PassInfo *after) {
    const Stmt *where = NULL;
    const char *fault = find_fault(turn, &where);
    if (!fault)
        return true;
    fault = after ? arena_format(&turn->analyses, "internal error after %s, in the phase %s: %s",
                                 after->info.name, phase_of(after), fault)
                  : arena_format(&turn->analyses, "internal error before the passes: %s", fault);
    add_remark(turn->optimizer, (Remark){REMARK_FAULT, fault, after, turn->function,
                                         .at = site_of(turn->function, where)});
    turn->optimizer->report->has_fault = true;
    return false;
}

bool refresh(Turn *turn) {
    if (turn->is_open && !turn->function->is_stale)
        return true;
    const PassInfo *previous = turn->pass.info;
    arena_release(&turn->analyses);
    turn->is_open = pass_open(&turn->pass, turn->optimizer, turn->function, &turn->analyses);
    turn->pass.fast_path = turn->fast_path;
    if (!turn->is_open)
        give_up(turn,
                "left alone: its control flow is too tangled to analyse in proportionate time");
    return turn->is_open && (!turn->optimizer->settings->verify_each || verify(turn, previous));
}

Pass *begin_pass(Turn *turn, uint8_t index) {
    Pass *pass = &turn->pass;
    turn->missed[index].arena = &turn->remarks;
    pass->info = pass_table[index];
    pass->missed = &turn->missed[index];
    pass->scratch = &turn->scratch;
    pass->changed = false;
    pass->applied = 0;
    return pass;
}

bool run_pass(Turn *turn, uint8_t index) {
    if (!pass_table[index]->run ||
        (pass_table[index]->needs_origins && turn->function->hides_distances))
        return false;
    turn->missed[index] = (Missed){0};
    Pass *pass = begin_pass(turn, index);
    if (turn->optimizer->module->address_bits == 64 || !pass->info->needs_wide_addresses)
        pass->info->run(pass);
    else
        remark_missed(pass, turn->function->first, "the module has 32-bit addresses", NULL);
    turn->function->is_stale &= !pass->info->keeps_analyses;
    arena_release(&turn->scratch);
    pass->scratch = pass->arena;
    turn->optimizer->report->tallies[index].applied += pass->applied;
    return pass->changed;
}

static uint32_t passes_left_out(const Settings *settings, const Function *function) {
    uint32_t passes = 0;
    EACH_OF (exemption, settings->exemptions)
        if (strcmp(exemption->function, function_name(function)) == 0)
            passes |= exemption->passes;
    return passes;
}

bool is_enabled(const Turn *turn, uint8_t index) {
    const Settings *settings = turn->optimizer->settings;
    return is_in_pipeline(settings, index) &&
           !(passes_left_out(settings, turn->function) >> index & 1);
}

static uint32_t passes_of_trials_alone(void) {
    uint8_t passes[PASS_COUNT];
    uint32_t others = 0;
    for (size_t i = passes_with_reach(EACH_FUNCTION, passes); i-- > 0;)
        others |= 1U << passes[i];
    return ~others;
}

void run_rounds(Turn *turn) {
    const Settings *settings = turn->optimizer->settings;
    uint32_t left_out = passes_left_out(settings, turn->function);
    left_out |= settings->passes_were_named ? 0 : passes_of_trials_alone();
    for (int round = 0; refresh(turn); round++) {
        if (round == MOST_ROUNDS) {
            give_up(turn, "stopped after 64 rounds of the passes; another run may do more");
            return;
        }
        uint32_t next = 0;
        while (next < settings->pipeline.count && (left_out >> settings->pipeline.items[next] & 1 ||
                                                   !run_pass(turn, settings->pipeline.items[next])))
            next++;
        if (next == settings->pipeline.count)
            return;
    }
}

bool run_phase(Turn *turn, PhaseReach reach) {
    uint8_t passes[PASS_COUNT];
    size_t count = passes_with_reach(reach, passes);
    bool changed = false;
    for (size_t i = 0; i < count; i++)
        changed |= is_enabled(turn, passes[i]) && refresh(turn) && run_pass(turn, passes[i]);
    return changed;
}

void settle_phase(Turn *turn, PhaseReach reach) {
    for (int round = 0; round < MOST_TRIAL_ROUNDS && run_phase(turn, reach); round++)
        continue;
}
