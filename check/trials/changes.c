/* Pairs the routines and variables of two programs, and counts the changes that have run. */
#include "check/trials/changes.h"

#include "check/exec/graph.h"
#include "check/trials/align.h"
#include "check/trials/diff.h"

#include <stdlib.h>
#include <string.h>

typedef struct Pair {
    const Routine *routines[2];
} Pair;

typedef struct Finder {
    Arena *arena, *scratch;
    ProgramChanges changes;
    RoutineFlow *flows[2]; /* by Routine.id; without a routine if nothing that can run names it */
    bool *is_paired[2];
    LIST(Pair) pairs;
} Finder;

static const Routine *routine_of(const ExecProgram *program, const Symbol *symbol) {
    if (symbol->space != SPACE_CODE)
        return NULL;
    const Function *function =
        symbol->function->alias_of ? symbol->function->alias_of : symbol->function;
    for (uint32_t i = 0; i < program->routines.count; i++)
        if (program->routines.items[i]->function == function)
            return program->routines.items[i];
    return NULL;
}

typedef LIST(const Routine *) Routines;

static void add_named(Arena *arena, const ExecProgram *program, const Operand *leaf,
                      Routines *routines) {
    const Routine *routine =
        leaf->kind == OPERAND_SYMBOL ? routine_of(program, leaf->symbol) : NULL;
    if (routine)
        PUSH(arena, *routines, routine);
}

static RoutineFlow *find_flows(Arena *arena, const ProgramChanges *changes, unsigned side) {
    const ExecProgram *program = changes->demands[side].program;
    RoutineFlow *flows = NEW_ARRAY(arena, RoutineFlow, program->routines.count);
    Routines pending = {0};
    PUSH(arena, pending, program->routines.items[0]);
    for (uint32_t i = 0; i < program->variables.count; i++) {
        const Symbol *symbol = program->variables.items[i].symbol;
        for (uint32_t n = 0; n < symbol->init.count; n++)
            if (symbol->init.items[n].kind == INIT_VALUE)
                add_named(arena, program, &symbol->init.items[n].value, &pending);
    }
    while (pending.count) {
        const Routine *routine = POP(pending);
        RoutineFlow *flow = &flows[routine->id];
        if (flow->routine)
            continue;
        *flow = routine == changes->test.routine
                    ? flow_of_version(arena, &changes->test, changes->version == FALLBACK)
                    : flow_of(arena, routine, side == 1);
        for (uint32_t at = 0; at + 1 < routine->code.count; at++) {
            if (!flow->matters[at])
                continue;
            EACH_OPERAND (leaf, routine->code.items[at].stmt)
                add_named(arena, program, leaf, &pending);
        }
    }
    return flows;
}

static void add_pair(Finder *finder, const Routine *first, const Routine *second) {
    if (!first || !second || !finder->flows[0][first->id].routine ||
        !finder->flows[1][second->id].routine)
        return;
    /* One routine may have several clones, but a routine that is paired on both sides is done. */
    if (finder->is_paired[0][first->id] && finder->is_paired[1][second->id])
        return;
    finder->is_paired[0][first->id] = finder->is_paired[1][second->id] = true;
    PUSH(finder->scratch, finder->pairs, (Pair){{first, second}});
}

static const Routine *callee_of(const ExecProgram *program, const ExecInstr *instr) {
    const Operand *target =
        instr->operation.action == DO_CALL ? call_parts(instr->stmt).target : NULL;
    return target && target->kind == OPERAND_SYMBOL ? routine_of(program, target->symbol) : NULL;
}

static RoutineVersion version_of(const Finder *finder, unsigned side, const RoutineFlow *flow) {
    const CoverageDemand *demand = &finder->changes.demands[side];
    return (RoutineVersion){demand->program, flow, demand->needs, demand->lines, NULL};
}

/* A fast path may lack whole blocks, but one that it has only in part must run there. */
static void need_remainders(Arena *arena, const RoutineVersion versions[2]) {
    const Routine *routine = versions[0].flow->routine;
    const bool *is_target = find_targets(arena, routine);
    const ExecInstr *remainder = NULL;
    bool has_lost = false;
    for (uint32_t at = 0; at + 1 < routine->code.count; at++) {
        const ExecInstr *instr = &routine->code.items[at];
        uint32_t partner = versions[0].partners[at];
        if (partner == UNPAIRED)
            has_lost |= versions[0].needs[instr->id] && !transfers_control(instr);
        else if (versions[1].flow->matters[partner])
            remainder = &versions[1].flow->routine->code.items[partner];
        if (has_lost && remainder && !versions[1].needs[remainder->id]) {
            versions[1].needs[remainder->id] = REACHED;
            versions[1].lines[remainder->id] = remainder->stmt;
        }
        bool ends_block = transfers_control(instr) || is_target[at + 1];
        has_lost &= !remainder && !ends_block;
        remainder = ends_block ? NULL : remainder;
    }
}

static void diff_pair(Finder *finder, Pair pair) {
    RoutineVersion versions[2];
    for (unsigned side = 0; side < 2; side++)
        versions[side] = version_of(finder, side, &finder->flows[side][pair.routines[side]->id]);
    diff_routines(finder->scratch, versions);
    if (finder->changes.version == FAST_PATH)
        need_remainders(finder->scratch, versions);

    uint32_t counterpart = 0;
    for (uint32_t at = 0; at + 1 < pair.routines[1]->code.count; at++) {
        const ExecInstr *instr = &pair.routines[1]->code.items[at];
        if (versions[1].partners[at] != UNPAIRED) {
            const ExecInstr *partner = &pair.routines[0]->code.items[versions[1].partners[at]];
            counterpart = 1 + partner->id;
            /* A clone stands for the function whose calls it took over. */
            add_pair(finder, callee_of(versions[0].program, partner),
                     callee_of(versions[1].program, instr));
        }
        finder->changes.counterparts[instr->id] = counterpart;
    }
}

/* All of it is new, or gone. */
static void diff_alone(Finder *finder, unsigned side, const RoutineFlow *flow) {
    Routine empty = {.function = flow->routine->function};
    RoutineFlow nothing = flow_of(finder->scratch, &empty, false);
    RoutineVersion versions[2] = {version_of(finder, 0, &nothing), version_of(finder, 1, &nothing)};
    versions[side].flow = flow;
    diff_routines(finder->scratch, versions);
}

static void find_changed_code(Finder *finder) {
    const ExecProgram *before = finder->changes.demands[0].program;
    const ExecProgram *after = finder->changes.demands[1].program;
    /* A function of the same name has the same address. */
    for (uint32_t i = 0; i < before->routines.count; i++)
        for (uint32_t j = 0; j < after->routines.count; j++)
            if (before->routines.items[i]->address == after->routines.items[j]->address)
                add_pair(finder, before->routines.items[i], after->routines.items[j]);
    for (uint32_t i = 0; i < finder->pairs.count; i++)
        diff_pair(finder, finder->pairs.items[i]);
    for (unsigned side = 0; side < 2; side++)
        for (uint32_t i = 0; i < finder->changes.demands[side].program->routines.count; i++)
            if (finder->flows[side][i].routine && !finder->is_paired[side][i])
                diff_alone(finder, side, &finder->flows[side][i]);
}

/* Any other change to a variable is one to the instructions that name it. */
static void find_changed_data(Finder *finder) {
    const ExecProgram *before = finder->changes.demands[0].program;
    for (uint32_t i = 0; i < before->variables.count; i++) {
        const PlacedVariable *first = &before->variables.items[i];
        const PlacedVariable *second =
            program_variable_at(finder->changes.demands[1].program, first->address);
        if (!second || !first->initial || !second->initial ||
            memcmp(first->initial, second->initial, second->size) == 0)
            continue;
        ChangedData data = {{first, second}, NEW_ARRAY(finder->arena, bool, second->size), 0};
        for (uint64_t at = 0; at < second->size; at++)
            data.unread += data.is_unread[at] = first->initial[at] != second->initial[at];
        PUSH(finder->arena, finder->changes.data, data);
    }
}

ProgramChanges changes_of_version(Arena *arena, const ExecProgram *before, const ExecProgram *after,
                                  const EntryTest *test, BodyVersion version) {
    Arena scratch = {.heap = arena->heap};
    Finder finder = {.arena = arena, .scratch = &scratch, .changes = {version, *test}};
    for (unsigned side = 0; side < 2; side++) {
        const ExecProgram *program = side ? after : before;
        uint32_t count = point_count(program) + 1;
        finder.changes.demands[side] =
            (CoverageDemand){.program = program,
                             .needs = NEW_ARRAY(arena, uint8_t, count),
                             .lines = NEW_ARRAY(arena, const Stmt *, count),
                             .covered = NEW_ARRAY(arena, uint8_t, count),
                             .hits = NEW_ARRAY(arena, uint8_t, count)};
        finder.flows[side] = find_flows(&scratch, &finder.changes, side);
        finder.is_paired[side] = NEW_ARRAY(&scratch, bool, program->routines.count);
    }
    finder.changes.counterparts = NEW_ARRAY(arena, uint32_t, after->instr_count + 1);
    find_changed_code(&finder);
    find_changed_data(&finder);
    arena_release(&scratch);
    return finder.changes;
}

ProgramChanges changes_find(Arena *arena, const ExecProgram *before, const ExecProgram *after) {
    return changes_of_version(arena, before, after, &(EntryTest){0}, WHOLE_BODY);
}

static void cover_data(ChangedData *data, const ProgramRun *run) {
    const PlacedVariable *variable = data->variables[1];
    for (uint32_t i = 0; data->unread && i < run->memory.all.count; i++) {
        const MemoryPage *page = run->memory.all.items[i];
        for (unsigned at = 0; at < PAGE_BYTES; at++) {
            uint64_t offset = page->address + at - variable->address;
            bool is_read = page->history[at].loads.earliest ||
                           (page->cells[at].state & (CELL_PRESENT | CELL_WRITTEN)) == CELL_PRESENT;
            if (is_read && offset < variable->size && data->is_unread[offset]) {
                data->is_unread[offset] = false;
                data->unread--;
            }
        }
    }
}

static bool cover_code(const CoverageDemand *demand, const ProgramRun *run) {
    for (uint32_t point = 0; point < point_count(demand->program); point++)
        if ((run->covered[point] & demand->needs[point]) && demand->hits[point] < UINT8_MAX)
            demand->hits[point]++;
    return merge_coverage(demand->covered, run);
}

/* What the first program ran says nothing of a version that the second did not enter. */
static bool has_entered(const ProgramChanges *changes, const ProgramRun *after) {
    if (changes->version == WHOLE_BODY)
        return true;
    bool has_passed = after->covered[last_branch_of(&changes->test)->id] & PASSED;
    return has_passed == (changes->version == FAST_PATH);
}

bool changes_cover(ProgramChanges *changes, const ProgramRun *before, const ProgramRun *after) {
    bool is_new = has_entered(changes, after) && cover_code(&changes->demands[0], before);
    is_new |= cover_code(&changes->demands[1], after);
    for (uint32_t i = 0; i < changes->data.count; i++)
        cover_data(&changes->data.items[i], after);
    return is_new;
}

bool changes_remain(const ProgramChanges *changes) {
    for (const CoverageDemand *demand = changes->demands; demand < changes->demands + 2; demand++)
        for (uint32_t point = 0; point < point_count(demand->program); point++)
            if (unmet_need(demand, point))
                return true;
    for (uint32_t i = 0; i < changes->data.count; i++)
        if (changes->data.items[i].unread)
            return true;
    return false;
}

static int compare_offsets(const void *one, const void *other) {
    uint32_t a = *(const uint32_t *)one;
    uint32_t b = *(const uint32_t *)other;
    return (a > b) - (a < b);
}

SourceOffsets changes_list(Arena *arena, const ProgramChanges *changes, unsigned side,
                           bool only_unrun) {
    const CoverageDemand *demand = &changes->demands[side];
    SourceOffsets offsets = {0};
    for (uint32_t point = 0; point < point_count(demand->program); point++)
        if (only_unrun ? unmet_need(demand, point) : demand->needs[point])
            PUSH(arena, offsets, demand->lines[point]->span.begin);
    for (uint32_t i = 0; i < changes->data.count; i++)
        if (changes->data.items[i].unread || !only_unrun)
            PUSH(arena, offsets,
                 changes->data.items[i].variables[side]->symbol->declaration->span.begin);
    if (offsets.count == 0)
        return offsets;
    qsort(offsets.items, offsets.count, sizeof *offsets.items, compare_offsets);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < offsets.count; i++)
        if (offsets.items[i] != offsets.items[kept - 1])
            offsets.items[kept++] = offsets.items[i];
    offsets.count = kept;
    return offsets;
}
