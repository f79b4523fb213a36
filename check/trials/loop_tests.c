/* A label only says which branch to overrule. What it leads to has to run like any other change. */
#include "check/trials/loop_tests.h"

#include "check/exec/graph.h"

#include <string.h>

static bool leads_to_slow_loop(const ExecInstr *instr) {
    static const char prefix[] = "$ptxopt_fallback_loop";
    if (instr->operation.action != DO_BRA || instr->guard.kind == ARG_NONE)
        return false;
    return strncmp(instr->stmt->operands[0].label->name->text, prefix, strlen(prefix)) == 0;
}

void find_loop_tests(Checker *checker) {
    const CoverageDemand *demand = &checker->changes.demands[1];
    const EntryTest *entry = &checker->changes.test;
    EACH_POINTER (routine, checker->after->routines)
        for (uint32_t at = 0; at + 1 < routine->code.count; at++) {
            ExecInstr *branch = &routine->code.items[at];
            if (!leads_to_slow_loop(branch) || !demand->needs[branch->id] ||
                (routine == entry->routine && at <= entry->last))
                continue;
            PUSH(checker->arena, checker->loop_tests, branch);
            demand->needs[branch->id] = PASSED;
            /* To reach it would be a difference. */
            const ExecInstr *slow = &routine->code.items[successor_of(routine, at, 0)];
            if (slow->operation.action == DO_TRAP && slow->guard.kind == ARG_NONE)
                demand->needs[slow->id] = 0;
        }
}

void with_slow_loops(Checker *checker, void (*run)(void *context), void *context) {
    uint32_t count = checker->loop_tests.count;
    if (!count || checker->verdict.reason || !changes_remain(&checker->changes))
        return;
    const CoverageDemand *demands = checker->changes.demands;
    const CheckOptions *options = checker->options;
    CheckOptions silent = *options;
    CheckVerdict verdict = checker->verdict;
    ExecArg *guards = NEW_ARRAY(checker->arena, ExecArg, count);
    uint8_t *covered[2];
    for (unsigned side = 0; side < 2; side++)
        covered[side] = arena_copy(checker->arena, demands[side].covered,
                                   point_count(demands[side].program) + 1);
    for (uint32_t i = 0; i < count; i++) {
        guards[i] = checker->loop_tests.items[i]->guard;
        checker->loop_tests.items[i]->guard = (ExecArg){0};
    }
    silent.on_run = NULL;
    checker->options = &silent;

    run(context);

    for (uint32_t i = 0; i < count; i++) {
        ExecInstr *branch = checker->loop_tests.items[i];
        branch->guard = guards[i];
        demands[1].covered[branch->id] = covered[1][branch->id];
    }
    for (unsigned side = 0; side < (checker->verdict.reason ? 2 : 1); side++)
        memcpy(demands[side].covered, covered[side], point_count(demands[side].program));
    checker->verdict = verdict;
    checker->options = options;
}

void need_failed_loop_tests(Checker *checker) {
    EACH_POINTER (branch, checker->loop_tests)
        checker->changes.demands[1].needs[branch->id] |= RAN;
}
