#include "check/trials/steering.h"

#include "check/exec/floats.h"
#include "check/exec/graph.h"
#include "check/trials/mutation.h"
#include "check/trials/recipes.h"

enum { MAX_SLICE = 96, MAX_SUSPECTS = 16, MAX_LITERALS = 8 };

/* What a value was computed from, the nearest first. */
typedef struct Slice {
    ProbeReading inputs[MAX_SUSPECTS];
    uint64_t literals[MAX_LITERALS];
    uint32_t input_count, literal_count;
    uint32_t specials; /* a bit for each SpecialRegister */
} Slice;

static bool is_satisfied(GuardTest test, const Probes *probes) {
    return probes->comparisons[test.instr->id].results & 1 << test.wanted;
}

uint32_t goal_distance(const SteeringGoal *goal, const ProgramRun *run, const Probes *probes) {
    if (!run->covered[goal->instr->id])
        return UINT32_MAX;
    if (run->covered[goal->point] & goal->way)
        return 0;
    uint32_t distance = 1;
    for (uint32_t i = 0; i < goal->test_count; i++) {
        uint64_t gap = probes->comparisons[goal->tests[i].instr->id].gap;
        if (!is_satisfied(goal->tests[i], probes))
            distance += 128 - (uint32_t)__builtin_clzll(gap | 1);
    }
    return distance;
}

static void add_input(Slice *slice, ProbeReading reading) {
    for (uint32_t i = 0; i < slice->input_count; i++)
        if (slice->inputs[i].field == reading.field)
            return;
    if (reading.field && slice->input_count < MAX_SUSPECTS)
        slice->inputs[slice->input_count++] = reading;
}

static Slice slice_of(const RouteMap *map, const Routine *routine, const ExecInstr *root,
                      const Probes *probes) {
    const ExecInstr *queue[MAX_SLICE] = {root};
    uint32_t count = 1;
    Slice slice = {0};
    for (uint32_t next = 0; next < count; next++) {
        const ExecInstr *instr = queue[next];
        if (next > 0 && (instr->operation.action == DO_LD || instr->operation.action == DO_ATOM)) {
            for (uint32_t i = 0; i < instr->result_count; i++)
                add_input(&slice, probes->loads[instr->site + i]);
            /* What a table gives is chosen by the address. */
            if (probes->loads[instr->site].field)
                continue;
        }
        for (uint32_t i = 0; i < instr->source_count + (next == 0); i++) {
            const ExecArg *arg = i < instr->source_count ? &instr->sources[i] : &instr->guard;
            if (arg->kind == ARG_LITERAL && arg->number && slice.literal_count < MAX_LITERALS)
                slice.literals[slice.literal_count++] = arg->number;
            if (arg->kind == ARG_SPECIAL)
                slice.specials |= 1U << arg->index;
            ReachingWrites definitions = reaching_writes(map, routine, instr, arg);
            for (const uint32_t *at = definitions.begin; at != definitions.end; at++) {
                uint32_t seen = 0;
                while (seen < count && queue[seen] != &routine->code.items[*at])
                    seen++;
                if (seen == count && count < MAX_SLICE)
                    queue[count++] = &routine->code.items[*at];
            }
        }
    }
    return slice;
}

static uint64_t nudge(uint64_t hash) {
    return hash % 3 - 1;
}

static uint64_t guess_integer(const Slice *slice, uint64_t now, const ClosestComparison *closest,
                              uint64_t hash) {
    uint64_t miss = closest->operands[1].bits - closest->operands[0].bits;
    uint64_t literal =
        slice->literal_count ? slice->literals[mix(hash, 1) % slice->literal_count] : 1;
    uint64_t step = mix(hash, 2) % 2 ? miss : -miss;
    switch (hash % 8) {
    case 0:
    case 1:
    case 2:
        return now + step + nudge(mix(hash, 3));
    case 3:
        /* The input may have been scaled on its way. */
        if (literal < 32 && mix(hash, 4) % 2)
            literal = (uint64_t)1 << literal;
        if (mix(hash, 5) % 2 || (int64_t)literal <= 0)
            return now + (step + nudge(mix(hash, 3))) * literal;
        return now + (uint64_t)((int64_t)step / (int64_t)literal) + nudge(mix(hash, 3));
    case 4:
        return mix(hash, 4) % 2 ? literal + nudge(mix(hash, 3)) : now ^ literal;
    case 5:
        return closest->operands[mix(hash, 4) % 2].bits + nudge(mix(hash, 3));
    case 6:
        return (uint64_t)1 << mix(hash, 4) % (mix(hash, 5) % 4 ? 12 : 40);
    default:
        return mix(hash, 4) % 2 ? now + nudge(mix(hash, 3)) : mix(hash, 5) % 9;
    }
}

static uint64_t guess_float(FloatFormat format, uint64_t now, const ClosestComparison *closest,
                            ExecType compared, uint64_t hash) {
    static const double factors[] = {0, -1, 0.5, 2, 1.0 / 64, 64, 0x1p-20, 0x1p20, 0x1p-70, 0x1p70};
    double number = float_decode(now, format);
    if (hash % 2 || compared.kind != LANE_FLOAT)
        return float_encode((number == 0 ? 1 : number) * factors[mix(hash, 1) % COUNT_OF(factors)],
                            format, ROUND_NEAREST);
    double one = float_decode(closest->operands[mix(hash, 1) % 2].bits, compared.format);
    double other = float_decode(closest->operands[1 - mix(hash, 1) % 2].bits, compared.format);
    number = mix(hash, 2) % 2 ? one : number + 1.5 * (one - other);
    return float_encode(number, format, ROUND_NEAREST) +
           (mix(hash, 3) % 2 ? 0 : nudge(mix(hash, 4)));
}

static FieldOverride guess(const InputField *field, ProbeReading input, const Slice *slice,
                           const ClosestComparison *closest, ExecType compared, uint64_t hash) {
    FieldOverride override = {.field = input.field,
                              .salt = (uint32_t)(hash >> 32),
                              .style = STYLE_EXACT,
                              .is_partial = mix(hash, 1) % 4 == 0};
    if (field->use == USED_AS_POINTER) {
        /* It may be tested for null, or for its alignment. */
        override.style = hash % 2 ? STYLE_EXACT : field->partner ? STYLE_MEDIUM : STYLE_COMPARED;
        override.value = (uint64_t)1 << mix(hash, 2) % 5 & 15;
    } else if (hash % 5 == 0) {
        override.style = (InputStyle)(mix(hash, 2) % STYLE_COUNT);
    } else if (field->use == USED_AS_FLOAT &&
               (compared.kind == LANE_FLOAT || !field->integer_width)) {
        override.value = guess_float(field->format, input.bits, closest, compared, mix(hash, 2));
    } else {
        override.value = guess_integer(slice, input.bits, closest, mix(hash, 2));
    }
    return override;
}

/* One of the axes that the slice reads, from `first` on; or 3. */
static unsigned choose_axis(const Slice *slice, SpecialRegister first, uint64_t hash) {
    uint32_t axes = (slice->specials >> first | slice->specials >> (first + 3)) & 7;
    for (unsigned i = 0; i < 3; i++)
        if (axes >> (hash + i) % 3 & 1)
            return (hash + i) % 3;
    return 3;
}

/* The last thread and the last block always run, so a size puts an index where it is wanted. */
static void change_shape(const ExecProgram *program, Trial *trial, const Slice *slice,
                         const ClosestComparison *closest, uint64_t hash) {
    unsigned block_axis = choose_axis(slice, SREG_TID, mix(hash, 1) % 3);
    unsigned grid_axis = choose_axis(slice, SREG_CTAID, mix(hash, 1) % 3);
    bool changes_grid = grid_axis < 3 && (block_axis == 3 || hash % 2);
    unsigned axis = changes_grid ? grid_axis : block_axis % 3;
    uint64_t size = guess_integer(slice, (changes_grid ? trial->grid : trial->block)[axis], closest,
                                  mix(hash, 2));
    trial->is_solo = false;
    if (changes_grid && size - 1 < (axis ? UINT16_MAX : INT32_MAX))
        trial->grid[axis] = (uint32_t)size;
    else if (mix(hash, 3) % 3 == 0 || !trial_resize_block(program, trial, axis, size))
        trial_reshape(program, trial, mix(hash, 4));
    if (!changes_grid && mix(hash, 5) % 4 == 0)
        trial->thread_limit = UINT32_MAX;
}

static const ExecInstr *choose_test(const SteeringGoal *goal, const Probes *probes, uint64_t hash) {
    for (uint32_t i = 0; i < goal->test_count; i++) {
        GuardTest test = goal->tests[(hash % MAX_GUARD_TESTS + i) % goal->test_count];
        if (probes->comparisons[test.instr->id].results && !is_satisfied(test, probes))
            return test.instr;
    }
    return goal->test_count ? goal->tests[hash % goal->test_count].instr : goal->instr;
}

Trial steering_mutate(const RouteMap *map, const InputProfile *profile, const SteeringGoal *goal,
                      const Trial *parent, const Probes *probes, uint64_t seed) {
    const ExecInstr *test = choose_test(goal, probes, mix(seed, 0));
    ClosestComparison closest = probes->comparisons[test->id];
    if (goal->point != goal->instr->id)
        closest.operands[1].bits = goal->point - map->program->instr_count - goal->instr->site;
    Slice slice = slice_of(map, goal->routine, test, probes);
    for (unsigned i = 0; i < 2; i++)
        add_input(&slice, closest.operands[i]);

    Trial trial = *parent;
    uint64_t way = mix(seed, 1) % 8;
    unsigned side = mix(seed, 2) % 2;
    side ^= !closest.operands[side].is_copy;
    ProbeReading direct = closest.operands[side];
    if (way < 3 && direct.is_copy && profile->fields[direct.field].use != USED_AS_POINTER) {
        trial_override(
            &trial, (FieldOverride){.field = direct.field,
                                    .salt = (uint32_t)seed,
                                    .style = STYLE_EXACT,
                                    .is_partial = mix(seed, 4) % 4 == 0,
                                    .value = closest.operands[!side].bits + nudge(mix(seed, 3))});
    } else if (slice.specials && (way == 7 || (way % 2 && !slice.input_count))) {
        change_shape(map->program, &trial, &slice, &closest, mix(seed, 3));
    } else if (slice.input_count && mix(seed, 3) % 8) {
        uint64_t one = mix(seed, 4) % slice.input_count;
        uint64_t other = mix(seed, 5) % slice.input_count;
        ProbeReading input = slice.inputs[one < other ? one : other];
        trial_override(&trial, guess(&profile->fields[input.field], input, &slice, &closest,
                                     test->operation.type, mix(seed, 6)));
    } else {
        trial = trial_mutate(map->program, profile, parent, seed);
    }
    return trial;
}

static const Routine *routine_holding(const ExecProgram *program, const ExecInstr *instr) {
    for (uint32_t i = 0; i < program->routines.count; i++) {
        const Routine *routine = program->routines.items[i];
        if (routine->code.count > 1 &&
            instr->id - routine->code.items[0].id < last_instr_of(routine))
            return routine;
    }
    return NULL;
}

/* One of the branches that may end the loops around an instruction. */
static const ExecInstr *loop_test(const Routine *routine, const ExecInstr *instr, uint64_t hash) {
    uint32_t start = (uint32_t)(instr - routine->code.items);
    const ExecInstr *chosen = instr;
    for (uint32_t at = start; at < last_instr_of(routine); at++) {
        const ExecInstr *branch = &routine->code.items[at];
        if (branch->operation.action != DO_BRA)
            continue;
        chosen = branch->guard.kind == ARG_NONE ? chosen : branch;
        if (successor_of(routine, at, 0) <= start && mix(hash, at) % 2)
            break;
    }
    return chosen;
}

/* Small numbers end loops, and keep indices within bounds. */
Trial steering_repair(const RouteMap *map, const InputProfile *profile, const ExecInstr *stopped,
                      RunEnding ending, const Trial *parent, const Probes *probes, uint64_t seed) {
    static const InputStyle styles[] = {STYLE_SMALL, STYLE_TINY, STYLE_MEDIUM, STYLE_COMPARED,
                                        STYLE_ALIGNED};
    const Routine *routine = stopped ? routine_holding(map->program, stopped) : NULL;
    if (!routine || seed % 8 == 0)
        return trial_mutate(map->program, profile, parent, seed / 8);
    const ExecInstr *root =
        ending == END_BUDGET ? loop_test(routine, stopped, mix(seed, 0)) : stopped;
    Slice slice = slice_of(map, routine, root, probes);
    Trial trial = *parent;
    if (ending != END_BUDGET && mix(seed, MAX_SUSPECTS + 2) % 2) {
        trial.overlap = POINTERS_APART;
        trial.moved_field = 0;
    }
    if (!slice.input_count || (slice.specials && seed % 8 < 3))
        trial_reshape(map->program, &trial, mix(seed, 1));
    for (uint32_t i = 0; i < slice.input_count; i++) {
        uint64_t hash = mix(seed, 2 + i);
        uint32_t field = slice.inputs[i].field;
        if (profile->fields[field].use != USED_AS_POINTER && hash % slice.input_count < 2)
            trial_override(&trial,
                           (FieldOverride){.field = field,
                                           .salt = (uint32_t)(hash >> 32),
                                           .style = styles[mix(hash, 0) % COUNT_OF(styles)]});
    }
    return trial;
}
