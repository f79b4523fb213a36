/* Every fact here errs toward "it can run" and "it matters". Registers are not renamed apart: one
 * that is needed anywhere makes all its definitions matter. */
#include "check/trials/flow.h"

#include "check/exec/buckets.h"
#include "check/exec/graph.h"
#include "check/exec/pure.h"

/* Of looking for branches that decide nothing, each of which may show others to be such. */
enum { MAX_ROUNDS = 16 };

typedef LIST(uint32_t) Numbers;

/* `array[i]` is lowered to an extra instruction, just before that of the same statement. */
static bool is_helper(const Routine *routine, uint32_t at) {
    return at < last_instr_of(routine) &&
           routine->code.items[at + 1].stmt == routine->code.items[at].stmt;
}

/* An instruction that the executor lacks may write any register that it names, and jump. */
static bool is_opaque(const Routine *routine) {
    for (uint32_t at = 0; at < last_instr_of(routine); at++) {
        const ExecInstr *instr = &routine->code.items[at];
        if (instr->operation.action != DO_UNSUPPORTED)
            continue;
        EACH_OPERAND (leaf, instr->stmt)
            if (leaf->kind == OPERAND_LABEL)
                return true;
    }
    return false;
}

typedef struct Constants {
    uint32_t *writes;    /* by Register.id: how many instructions may write it */
    ExecValue *values;   /* by slot; undefined unless it is known */
    uint32_t *stretches; /* by slot: the straight stretch in which that holds, or 0 for all */
    uint32_t stretch;
} Constants;

static uint32_t *count_writes(Arena *arena, const Routine *routine) {
    const Function *function = routine->function;
    uint32_t *writes = NEW_ARRAY(arena, uint32_t, function->registers.count + 1);
    for (uint32_t i = 0; i < function->inputs.count; i++)
        if (function->inputs.items[i]->reg)
            writes[function->inputs.items[i]->reg->id]++;
    for (uint32_t at = 0; at < last_instr_of(routine); at++) {
        const ExecInstr *instr = &routine->code.items[at];
        ExecAction action = instr->operation.action;
        bool is_unsure = action == DO_UNSUPPORTED || action == DO_CALL;
        uint32_t count = is_unsure ? instr->stmt->count : result_leaves(instr);
        for (uint32_t i = 0; i < count; i++)
            if (instr->stmt->operands[i].kind == OPERAND_REGISTER)
                writes[instr->stmt->operands[i].reg->id]++;
    }
    return writes;
}

static ExecValue constant_of(const Constants *constants, const ExecArg *arg) {
    if (arg->kind == ARG_LITERAL)
        return defined_value(arg->number);
    if (arg->kind != ARG_REGISTER || arg->number ||
        (constants->stretches[arg->index] &&
         constants->stretches[arg->index] != constants->stretch))
        return (ExecValue){0};
    ExecValue value = constants->values[arg->index];
    value.bits ^= arg->negated;
    return value;
}

static ExecValue fold(const Constants *constants, const ExecInstr *instr) {
    ExecValue sources[MAX_EXEC_ARGS] = {0};
    if (instr->result_count != 1 || instr->operation.action > DO_CVT)
        return (ExecValue){0};
    for (uint32_t i = 0; i < instr->source_count; i++)
        sources[i] = constant_of(constants, &instr->sources[i]);
    if (!all_defined(sources, instr->source_count))
        return (ExecValue){0};
    ExecValue result = evaluate_pure(&instr->operation, sources, instr->source_count);
    uint64_t mask = low_ones(instr->results[0].bits);
    return defined_if(!(~result.known & mask), result.bits & mask);
}

/* A register is known where its only definition is a constant, as it is undefined before that, and
 * from any such definition to the next label. */
static void find_guards(Arena *arena, RoutineFlow *flow) {
    const Routine *routine = flow->routine;
    Constants constants = {.writes = count_writes(arena, routine),
                           .values = NEW_ARRAY(arena, ExecValue, routine->slot_count + 1),
                           .stretches = NEW_ARRAY(arena, uint32_t, routine->slot_count + 1),
                           .stretch = 1};
    const bool *is_target = find_targets(arena, routine);
    for (uint32_t at = 0; at < routine->code.count; at++) {
        const ExecInstr *instr = &routine->code.items[at];
        constants.stretch += is_target[at] || instr->operation.action == DO_UNSUPPORTED;
        ExecValue guard = instr->guard.kind == ARG_NONE ? defined_value(1)
                                                        : constant_of(&constants, &instr->guard);
        flow->guards[at] = !is_defined(guard) ? GUARD_VARIES
                           : guard.bits       ? GUARD_HOLDS
                                              : GUARD_FAILS;
        ExecValue value =
            flow->guards[at] == GUARD_HOLDS ? fold(&constants, instr) : (ExecValue){0};
        const Operand *result = instr->stmt->operands;
        bool is_only = is_defined(value) && !is_helper(routine, at) &&
                       result->kind == OPERAND_REGISTER && constants.writes[result->reg->id] == 1;
        for (uint32_t i = 0; i < instr->result_count; i++) {
            if (instr->results[i].kind != ARG_REGISTER)
                continue;
            constants.values[instr->results[i].index] = value;
            constants.stretches[instr->results[i].index] = is_only ? 0 : constants.stretch;
        }
    }
}

bool flow_has_edge(const RoutineFlow *flow, uint32_t at, uint32_t which) {
    const ExecInstr *instr = &flow->routine->code.items[at];
    return !transfers_control(instr) ||
           flow->guards[at] != (which < count_targets(instr) ? GUARD_FAILS : GUARD_HOLDS);
}

bool flow_only_passes(const RoutineFlow *flow, uint32_t at) {
    const Routine *routine = flow->routine;
    const ExecInstr *instr = &routine->code.items[at];
    ExecAction action = instr->operation.action;
    bool jumps =
        action == DO_BRA || action == DO_RET || (action == DO_EXIT && routine->function->is_kernel);
    return at < last_instr_of(routine) &&
           (flow->guards[at] == GUARD_FAILS || is_helper(routine, at) ||
            (jumps && flow->guards[at] == GUARD_HOLDS));
}

static void find_reachable(Arena *arena, RoutineFlow *flow) {
    const Routine *routine = flow->routine;
    Numbers pending = {0};
    PUSH(arena, pending, 0);
    flow->is_reachable[0] = true;
    while (pending.count) {
        uint32_t at = POP(pending);
        for (uint32_t i = 0; i < count_successors(&routine->code.items[at]); i++) {
            uint32_t next = successor_of(routine, at, i);
            if (!flow_has_edge(flow, at, i) || flow->is_reachable[next])
                continue;
            flow->is_reachable[next] = true;
            PUSH(arena, pending, next);
        }
    }
}

uint32_t *flow_arrivals(Arena *arena, const RoutineFlow *flow, const bool *skipped) {
    enum { UNKNOWN = UINT32_MAX };
    const Routine *routine = flow->routine;
    uint32_t count = routine->code.count;
    uint32_t *arrivals = NEW_ARRAY(arena, uint32_t, count + 1);
    Numbers path = {0};
    for (uint32_t at = 0; at < count; at++)
        arrivals[at] = skipped[at] && at != last_instr_of(routine) ? UNKNOWN : at;
    for (uint32_t start = 0; start < count; start++) {
        uint32_t at = start;
        while (arrivals[at] == UNKNOWN) {
            arrivals[at] = count; /* what a path that comes round to here arrives at */
            PUSH(arena, path, at);
            uint32_t last = count_successors(&routine->code.items[at]) - 1;
            at = successor_of(routine, at, flow_has_edge(flow, at, last) ? last : 0);
        }
        for (uint32_t arrival = arrivals[at]; path.count;)
            arrivals[POP(path)] = arrival;
    }
    return arrivals;
}

static bool has_effect(const ExecInstr *instr, bool loads_matter) {
    const ExecOperation *operation = &instr->operation;
    if (operation->action == DO_BRA)
        return loads_matter && claims_uniformity(instr);
    if (operation->action == DO_LD)
        return loads_matter || (operation->guarantees & IS_STRONG);
    bool is_pure = (operation->action >= DO_ADD && operation->action < DO_LD) ||
                   operation->action == DO_CREATEPOLICY;
    return !is_pure || has_word(operation, WORD_CC);
}

typedef struct Marking {
    Arena *arena;
    RoutineFlow *flow;
    Buckets definitions; /* by Register.id */
    bool *is_needed;
    Numbers pending;
} Marking;

static void mark(Marking *marking, uint32_t at) {
    RoutineFlow *flow = marking->flow;
    if (flow->matters[at] || !flow->is_reachable[at] || flow_only_passes(flow, at))
        return;
    flow->matters[at] = true;
    PUSH(marking->arena, marking->pending, at);
}

static void need(Marking *marking, const Register *reg) {
    if (!reg || marking->is_needed[reg->id])
        return;
    marking->is_needed[reg->id] = true;
    EACH_ITEM (at, marking->definitions, reg->id)
        mark(marking, *at);
}

static void mark_sources(Marking *marking) {
    const RoutineFlow *flow = marking->flow;
    while (marking->pending.count) {
        uint32_t at = POP(marking->pending);
        const ExecInstr *instr = &flow->routine->code.items[at];
        if (at == last_instr_of(flow->routine))
            continue;
        const Stmt *stmt = instr->stmt;
        uint32_t end = stmt->count + (flow->guards[at] == GUARD_VARIES && stmt->guarded);
        for (uint32_t i = result_leaves(instr); i < end; i++)
            if (stmt->operands[i].kind == OPERAND_REGISTER)
                need(marking, stmt->operands[i].reg);
    }
}

/* Marks the branches whose two ways lead to different things that matter. Returns whether there
 * were any. */
static bool mark_branches(Marking *marking, bool all) {
    const RoutineFlow *flow = marking->flow;
    const Routine *routine = flow->routine;
    bool *skipped = NEW_ARRAY(marking->arena, bool, routine->code.count);
    for (uint32_t at = 0; at < routine->code.count; at++)
        skipped[at] = !flow->matters[at];
    uint32_t *arrivals = flow_arrivals(marking->arena, flow, skipped);
    for (uint32_t at = 0; at < last_instr_of(routine); at++) {
        if (routine->code.items[at].operation.action != DO_BRA)
            continue;
        /* A loop with nothing in it may still never end. */
        uint32_t target = successor_of(routine, at, 0);
        if (all || target <= at || arrivals[target] != arrivals[at + 1])
            mark(marking, at);
    }
    return marking->pending.count > 0;
}

static void find_what_matters(Arena *arena, RoutineFlow *flow, const bool *roots) {
    const Routine *routine = flow->routine;
    const Function *function = routine->function;
    BucketEntries entries = {0};
    for (uint32_t at = 0; at < last_instr_of(routine); at++) {
        const ExecInstr *instr = &routine->code.items[at];
        for (uint32_t i = 0; i < result_leaves(instr); i++)
            if (instr->stmt->operands[i].kind == OPERAND_REGISTER)
                PUSH(arena, entries, (BucketEntry){instr->stmt->operands[i].reg->id, at});
    }
    Marking marking = {.arena = arena,
                       .flow = flow,
                       .definitions = buckets_build(arena, &entries, function->registers.count),
                       .is_needed = NEW_ARRAY(arena, bool, function->registers.count + 1)};
    for (uint32_t i = 0; i < function->results.count; i++)
        need(&marking, function->results.items[i]->reg);
    for (uint32_t at = 0; at < routine->code.count; at++)
        if (roots[at])
            mark(&marking, at);
    unsigned round = 0;
    do
        mark_sources(&marking);
    while (mark_branches(&marking, ++round == MAX_ROUNDS));
}

/* `test` may be NULL. */
static RoutineFlow find_flow(Arena *arena, const Routine *routine, bool loads_matter,
                             const EntryTest *test, bool falls_back) {
    uint32_t count = routine->code.count;
    RoutineFlow flow = {.routine = routine,
                        .guards = NEW_ARRAY(arena, uint8_t, count + 1),
                        .is_reachable = NEW_ARRAY(arena, bool, count + 1),
                        .matters = NEW_ARRAY(arena, bool, count + 1)};
    if (count == 0)
        return flow;
    if (is_opaque(routine)) {
        for (uint32_t at = 0; at < count; at++) {
            flow.guards[at] = routine->code.items[at].guard.kind ? GUARD_VARIES : GUARD_HOLDS;
            flow.is_reachable[at] = true;
            flow.matters[at] = !flow_only_passes(&flow, at);
        }
        return flow;
    }
    find_guards(arena, &flow);
    flow.test_end = test ? test->last + 1 : 0;
    for (uint32_t at = 0; at < flow.test_end; at++)
        if (transfers_control(&routine->code.items[at]) && (!falls_back || at == test->last))
            flow.guards[at] = falls_back ? GUARD_HOLDS : GUARD_FAILS;
    find_reachable(arena, &flow);
    bool *roots = NEW_ARRAY(arena, bool, count);
    for (uint32_t at = 0; at < count; at++)
        roots[at] = has_effect(&routine->code.items[at], loads_matter && at >= flow.test_end);
    find_what_matters(arena, &flow, roots);
    return flow;
}

RoutineFlow flow_of(Arena *arena, const Routine *routine, bool loads_matter) {
    return find_flow(arena, routine, loads_matter, NULL, false);
}

RoutineFlow flow_of_version(Arena *arena, const EntryTest *test, bool falls_back) {
    return find_flow(arena, test->routine, true, test, falls_back);
}

RoutineFlow flow_keeping(Arena *arena, const RoutineFlow *flow, const bool *kept) {
    uint32_t count = flow->routine->code.count;
    bool *roots = NEW_ARRAY(arena, bool, count + 1);
    bool is_more = false;
    for (uint32_t at = 0; at < count; at++) {
        roots[at] = kept[at] || flow->matters[at];
        is_more |= roots[at] != flow->matters[at];
    }
    RoutineFlow wider = *flow;
    if (is_more) {
        wider.matters = NEW_ARRAY(arena, bool, count + 1);
        find_what_matters(arena, &wider, roots);
    }
    return wider;
}
