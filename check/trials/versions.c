/* Every run goes through one version, so whatever `agree` needs of each, taken as a routine of its
 * own, is enough for the whole. */
#include "check/trials/versions.h"

#include "check/exec/graph.h"

#include <string.h>

static void clear_needs(ProgramChanges *changes) {
    for (CoverageDemand *demand = changes->demands; demand < changes->demands + 2; demand++)
        memset(demand->needs, 0, point_count(demand->program));
}

static uint32_t count_needs(const ProgramChanges *changes, unsigned side) {
    const CoverageDemand *demand = &changes->demands[side];
    uint32_t count = 0;
    for (uint32_t point = 0; point < point_count(demand->program); point++)
        count += demand->needs[point] != 0;
    return count;
}

static uint32_t count_all_needs(const ProgramChanges *changes) {
    return count_needs(changes, 0) + count_needs(changes, 1);
}

/* Whether the second module has a `trap` besides any with which the first starts too. */
static bool has_new_trap(Arena *arena, const ProgramChanges *whole) {
    const CoverageDemand *second = &whole->demands[1];
    EACH_OF (instr, second->program->routines.items[0]->code)
        if (instr->operation.action == DO_TRAP && second->needs[instr->id])
            return true;
    return !entry_test_find(arena, whole->demands[0].program->routines.items[0]).traps;
}

void find_versions(Checker *checker) {
    Arena *arena = checker->arena;
    const ExecProgram *before = checker->before;
    const ExecProgram *after = checker->after;
    checker->changes = changes_find(arena, before, after);
    uint32_t whole = count_all_needs(&checker->changes);
    EntryTest test = whole ? entry_test_find(arena, after->routines.items[0]) : (EntryTest){0};
    if (!test.routine || (test.traps && !has_new_trap(arena, &checker->changes)))
        return;
    ProgramChanges fast = changes_of_version(arena, before, after, &test, FAST_PATH);
    ProgramChanges fallback = changes_of_version(arena, before, after, &test, FALLBACK);
    if (test.traps)
        clear_needs(&fallback);
    /* They are versions if less has to run then. An arm of an `if` that both modules have lacks all
     * of the other arm. */
    uint32_t apart =
        test.traps ? count_all_needs(&fast) : count_needs(&fast, 1) + count_all_needs(&fallback);
    if (apart >= whole)
        return;
    checker->changes = fast;
    checker->other_version = fallback;
}

bool has_changed_fallback(const Checker *checker) {
    return checker->changes.version == FAST_PATH && count_all_needs(&checker->other_version) > 0;
}

static void swap_versions(Checker *checker) {
    ProgramChanges changes = checker->changes;
    checker->changes = checker->other_version;
    checker->other_version = changes;
}

ForcedFallback force_fallback(Checker *checker) {
    swap_versions(checker);
    ExecInstr *branch = last_branch_of(&checker->changes.test);
    ForcedFallback forced = {branch->guard, checker->verdict};
    branch->guard = (ExecArg){0};
    for (unsigned side = 0; side < 2; side++) {
        const CoverageDemand *demand = &checker->changes.demands[side];
        forced.covered[side] =
            arena_copy(checker->arena, demand->covered, point_count(demand->program) + 1);
    }
    return forced;
}

bool release_fallback(Checker *checker, const ForcedFallback *forced) {
    ExecInstr *branch = last_branch_of(&checker->changes.test);
    const CoverageDemand *demands = checker->changes.demands;
    bool agrees = !checker->verdict.reason;
    branch->guard = forced->guard;
    demands[1].covered[branch->id] = forced->covered[1][branch->id];
    for (unsigned side = 0; !agrees && side < 2; side++)
        memcpy(demands[side].covered, forced->covered[side], point_count(demands[side].program));
    /* No launch runs so, and the report leaves such trials out. */
    checker->verdict = forced->verdict;
    swap_versions(checker);
    return agrees;
}

static void add_need(const CoverageDemand *demand, uint32_t point, uint8_t need, const Stmt *line) {
    if (!demand->needs[point])
        demand->lines[point] = line;
    demand->needs[point] |= need;
}

void join_versions(Checker *checker, bool needs_both_ways) {
    if (checker->changes.version == WHOLE_BODY)
        return;
    swap_versions(checker);
    const EntryTest *test = &checker->changes.test;
    const CoverageDemand *both = &checker->changes.demands[1];
    const CoverageDemand *fast = &checker->other_version.demands[1];
    for (uint32_t point = 0; point < point_count(checker->after); point++)
        add_need(both, point, fast->needs[point], fast->lines[point]);
    for (const ExecInstr *instr = test->routine->code.items; instr <= last_branch_of(test); instr++)
        if (transfers_control(instr))
            add_need(both, instr->id, needs_both_ways ? RAN | PASSED : PASSED, instr->stmt);
}
