#include "check/trials/goals.h"

#include "check/exec/graph.h"

/* The distance of a way that leads to no change directly. It may still set what a guard tests. */
enum { FAR = 2000, MAX_CONE = 24 };

static void add_call_edges(Arena *arena, const ExecProgram *program, const ExecInstr *call,
                           BucketEntries *edges) {
    const ExecArg *target = &call->sources[0];
    for (uint32_t i = 1; i < program->routines.count; i++) {
        const Routine *callee = program->routines.items[i];
        if (callee->code.count > 1 &&
            (target->kind == ARG_ADDRESS ? callee->address == target->number
                                         : callee->function->address_taken))
            PUSH(arena, *edges, (BucketEntry){callee->code.items[0].id, call->id});
    }
}

static void find_stretches(const Routine *routine, uint32_t *stretches) {
    const ExecInstr *code = routine->code.items;
    for (uint32_t at = 0; at + 1 < routine->code.count; at++) {
        for (uint32_t i = 0; transfers_control(&code[at]) && i < count_targets(&code[at]); i++) {
            uint32_t target = successor_of(routine, at, i);
            if (target != last_instr_of(routine))
                stretches[code[target].id] = target;
        }
    }
    for (uint32_t at = 1; at + 1 < routine->code.count; at++)
        if (!stretches[code[at].id])
            stretches[code[at].id] = stretches[code[at - 1].id];
}

RouteMap route_map_create(Arena *arena, const ExecProgram *program) {
    RouteMap map = {.arena = arena,
                    .program = program,
                    .definitions = NEW_ARRAY(arena, Buckets, program->routines.count),
                    .stretches = NEW_ARRAY(arena, uint32_t, program->instr_count + 1),
                    .attempts = NEW_ARRAY(arena, uint16_t, point_count(program) + 1)};
    BucketEntries edges = {0};
    for (uint32_t id = 0; id < program->routines.count; id++) {
        const Routine *routine = program->routines.items[id];
        BucketEntries writes = {0};
        for (uint32_t at = 0; at + 1 < routine->code.count; at++) {
            const ExecInstr *instr = &routine->code.items[at];
            for (uint32_t i = 0; i < count_successors(instr); i++)
                if (successor_of(routine, at, i) != last_instr_of(routine))
                    PUSH(arena, edges,
                         (BucketEntry){routine->code.items[successor_of(routine, at, i)].id,
                                       instr->id});
            if (instr->operation.action == DO_CALL)
                add_call_edges(arena, program, instr, &edges);
            for (uint32_t i = 0; i < instr->result_count; i++)
                if (instr->results[i].kind == ARG_REGISTER)
                    PUSH(arena, writes, (BucketEntry){instr->results[i].index, at});
        }
        find_stretches(routine, map.stretches);
        map.definitions[id] = buckets_build(arena, &writes, routine->slot_count);
    }
    map.predecessors = buckets_build(arena, &edges, program->instr_count);
    return map;
}

ReachingWrites reaching_writes(const RouteMap *map, const Routine *routine, const ExecInstr *reader,
                               const ExecArg *arg) {
    if (arg->kind != ARG_REGISTER)
        return (ReachingWrites){0};
    Buckets index = map->definitions[routine->id];
    ReachingWrites all = {index.items + index.starts[arg->index],
                          index.items + index.starts[arg->index + 1]};
    const uint32_t *end = all.end;
    while (end > all.begin && &routine->code.items[end[-1]] >= reader)
        end--;
    bool is_near = end > all.begin && end[-1] >= map->stretches[reader->id] &&
                   routine->code.items[end[-1]].guard.kind == ARG_NONE;
    return is_near ? (ReachingWrites){end - 1, end} : all;
}

/* From each instruction to a change that is still to run, plus 1, along code that has not run. */
static uint32_t *find_distances(Arena *arena, const RouteMap *map, const ProgramChanges *changes) {
    const CoverageDemand *first = &changes->demands[0];
    const CoverageDemand *second = &changes->demands[1];
    uint32_t *distances = NEW_ARRAY(arena, uint32_t, first->program->instr_count + 1);
    LIST(uint32_t) queue = {0};
    for (uint32_t id = 0; id < second->program->instr_count; id++)
        if (unmet_need(second, id) && changes->counterparts[id])
            distances[changes->counterparts[id] - 1] = 1;
    for (uint32_t id = 0; id < first->program->instr_count; id++) {
        distances[id] |= unmet_need(first, id) != 0;
        if (distances[id])
            PUSH(arena, queue, id);
    }
    for (uint32_t next = 0; next < queue.count; next++) {
        uint32_t id = queue.items[next];
        EACH_ITEM (earlier, map->predecessors, id) {
            if (distances[*earlier] || first->covered[*earlier])
                continue;
            distances[*earlier] = distances[id] + 1;
            PUSH(arena, queue, *earlier);
        }
    }
    return distances;
}

/* Walks back from the guard through logic on predicates. To satisfy every test is enough, whether
 * they are joined by `and` or by `or`. */
static void find_tests(const RouteMap *map, SteeringGoal *goal) {
    struct {
        const ExecInstr *reader;
        ExecArg arg;
        bool wanted;
    } cone[MAX_CONE] = {{goal->instr, goal->instr->guard, goal->way == RAN}};
    uint32_t count = goal->point == goal->instr->id;
    for (uint32_t next = 0; next < count; next++) {
        ReachingWrites definitions =
            reaching_writes(map, goal->routine, cone[next].reader, &cone[next].arg);
        for (const uint32_t *at = definitions.begin; at != definitions.end; at++) {
            const ExecInstr *instr = &goal->routine->code.items[*at];
            ExecAction action = instr->operation.action;
            bool wanted = cone[next].wanted != cone[next].arg.negated;
            if (action == DO_SETP && goal->test_count < MAX_GUARD_TESTS)
                goal->tests[goal->test_count++] =
                    (GuardTest){instr, wanted == (instr->results[0].index == cone[next].arg.index)};
            wanted ^= action == DO_NOT || (action == DO_XOR && instr->sources[1].number);
            for (uint32_t i = 0; i < instr->source_count && count < MAX_CONE; i++) {
                if (instr->sources[i].bits != 1)
                    continue;
                cone[count].reader = instr;
                cone[count].arg = instr->sources[i];
                cone[count++].wanted = wanted;
            }
        }
    }
}

typedef struct Choice {
    const RouteMap *map;
    const CoverageDemand *demand;
    const uint32_t *distances;
    SteeringGoal goal;
    uint64_t cost;
} Choice;

static void consider(Choice *choice, SteeringGoal goal, uint32_t next) {
    if (choice->demand->covered[goal.point] & goal.way)
        return;
    uint32_t id = goal.routine->code.items[next].id;
    uint64_t distance = id != UINT32_MAX && choice->distances[id] ? choice->distances[id] : FAR;
    if (unmet_need(choice->demand, goal.point) & goal.way)
        distance = 0;
    /* A few failures outweigh any distance. */
    uint64_t attempts = choice->map->attempts[goal.point];
    uint64_t cost = attempts * FAR / 2 + (distance == FAR  ? FAR + FAR / 4
                                          : distance < 500 ? distance
                                                           : 500);
    if (!choice->goal.instr || cost < choice->cost) {
        choice->goal = goal;
        choice->cost = cost;
    }
}

SteeringGoal choose_goal(RouteMap *map, const ProgramChanges *changes, const uint8_t *explored) {
    const ExecProgram *program = map->program;
    Arena scratch = {.heap = map->arena->heap};
    Choice choice = {.map = map,
                     .demand = &changes->demands[0],
                     .distances = find_distances(&scratch, map, changes)};
    for (uint32_t id = 0; id < program->routines.count; id++) {
        const Routine *routine = program->routines.items[id];
        for (uint32_t at = 0; at + 1 < routine->code.count; at++) {
            const ExecInstr *instr = &routine->code.items[at];
            if (!explored[instr->id])
                continue;
            for (uint32_t i = 0; instr->operation.action == DO_BRX && i < count_targets(instr); i++)
                consider(
                    &choice,
                    (SteeringGoal){routine, instr, program->instr_count + instr->site + i, RAN},
                    successor_of(routine, at, i));
            if (instr->guard.kind == ARG_NONE)
                continue;
            consider(&choice, (SteeringGoal){routine, instr, instr->id, RAN},
                     successor_of(routine, at, 0));
            consider(&choice, (SteeringGoal){routine, instr, instr->id, PASSED}, at + 1);
        }
    }
    arena_release(&scratch);
    if (choice.goal.instr) {
        map->attempts[choice.goal.point] += map->attempts[choice.goal.point] < UINT16_MAX;
        find_tests(map, &choice.goal);
    }
    return choice.goal;
}
