/* A trial first runs with its buffers apart, which shows the bytes that each instruction reaches.
 * It then runs again with one pointer moved. Nothing here reads a test, so a test that is wrong in
 * any way meets the same trials as one that is right. */
#include "check/trials/placements.h"

#include "check/trials/mutation.h"
#include "check/trials/recipes.h"

enum {
    TESTED_SHARE = 4, /* times the trials that were asked for, if the second module has a test */
    SAMPLES_PER_LAYOUT = 5,
    MISALIGNED_PARENTS = 4,
    VECTOR_BYTES = 16,
    /* A thread's budget, from the work of the whole trial that this one is made from. */
    LOOP_FACTOR = 4,
    LEAST_STEPS = 2000,
};

typedef struct ByteRange {
    uint64_t begin, end;
} ByteRange;

/* All that is reached through one pointer. */
typedef struct PlacedBuffer {
    uint32_t field;
    uint64_t pointer;
    ByteRange bytes;
    uint64_t step; /* its widest access: a move by less would fault */
    bool is_written;
} PlacedBuffer;

typedef struct BufferLayout {
    Trial trial;
    LIST(PlacedBuffer) buffers;
    LIST(AccessSpan) spans;
} BufferLayout;

typedef struct Placer {
    TrialSearch *search;
    Checker *checker;
    Arena scratch;
    uint64_t last_trial, work_limit;
} Placer;

static void allow(Placer *placer, uint64_t trials) {
    const Checker *checker = placer->checker;
    placer->last_trial = checker->verdict.trial_number + trials;
    placer->work_limit = checker->work + work_of_trials(checker->options);
}

static bool may_place(const Placer *placer) {
    const Checker *checker = placer->checker;
    return !checker->verdict.reason && checker->verdict.trial_number < placer->last_trial &&
           checker->work < placer->work_limit;
}

static PlacedBuffer *buffer_of(const BufferLayout *layout, uint32_t field) {
    EACH_OF (buffer, layout->buffers)
        if (buffer->field == field)
            return buffer;
    return NULL;
}

static void add_span(Placer *placer, BufferLayout *layout, const AccessSpan *span) {
    ByteRange bytes = {span->addresses[SPAN_LOWEST], span->addresses[SPAN_HIGHEST] + span->size};
    uint32_t declared = placer->checker->profile.fields[span->field].pointee_align;
    if (!buffer_of(layout, span->field))
        PUSH(&placer->scratch, layout->buffers,
             (PlacedBuffer){span->field, span->pointer, bytes, declared});
    PlacedBuffer *buffer = buffer_of(layout, span->field);
    buffer->bytes.begin = bytes.begin < buffer->bytes.begin ? bytes.begin : buffer->bytes.begin;
    buffer->bytes.end = bytes.end > buffer->bytes.end ? bytes.end : buffer->bytes.end;
    buffer->step = span->size > buffer->step ? span->size : buffer->step;
    buffer->is_written |= span->writes;
    PUSH(&placer->scratch, layout->spans, *span);
}

/* The numbers stay where they pass the entry test, and the pointers are free to fail it. */
static Trial with_free_pointers(Placer *placer, const Trial *trial) {
    if (!placer->checker->fitter)
        return *trial;
    Trial fitted = *fit_trial(placer->checker->fitter, &placer->scratch, trial);
    InputPin *pins = NEW_ARRAY(&placer->scratch, InputPin, fitted.pin_count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < fitted.pin_count; i++)
        if (!is_in_buffer(fitted.pins[i].value))
            pins[count++] = fitted.pins[i];
    fitted.pins = pins;
    fitted.pin_count = count;
    return fitted;
}

/* It has no buffers if the trial does not finish. */
static BufferLayout lay_out(Placer *placer, Trial trial, uint64_t work) {
    Checker *checker = placer->checker;
    trial.overlap = POINTERS_APART;
    trial.moved_field = 0;
    trial.float_salt |= 1;
    if (trial.memory_style == STYLE_ZERO || trial.memory_style == STYLE_COMMON)
        trial.memory_style = STYLE_SMALL;
    uint64_t steps = LEAST_STEPS + LOOP_FACTOR * work;
    trial.steps = steps < trial.steps ? steps : trial.steps;
    BufferLayout layout = {with_free_pointers(placer, &trial)};
    trial = layout.trial;
    trial.notes_spans = true;
    Arena scratch = {.heap = checker->arena->heap};
    const ProgramRun *run = run_trial(checker, &scratch, &trial, NULL).run;
    for (uint32_t id = 0; run->ending == END_FINISHED && id < checker->before->instr_count; id++)
        if (run->spans[id].field)
            add_span(placer, &layout, &run->spans[id]);
    arena_release(&scratch);
    return layout;
}

static void run_moved(Placer *placer, const BufferLayout *layout, uint32_t field,
                      uint64_t distance) {
    if (!may_place(placer))
        return;
    Arena scratch = {.heap = placer->scratch.heap};
    Trial trial = layout->trial;
    trial.moved_field = field;
    trial.moved_by = distance;
    run_trial(placer->checker, &scratch, &trial, NULL);
    arena_release(&scratch);
}

/* The distance, a multiple of `step`, that leaves `moved` with as little of `fixed` as it can
 * have: its top, or else its bottom. */
static uint64_t least_overlap(ByteRange moved, ByteRange fixed, uint64_t step, bool at_top) {
    return at_top ? (fixed.end - 1 - moved.begin) & -step
                  : (fixed.begin - moved.end + step) & -step;
}

static bool may_be_equal(const Placer *placer, const PlacedBuffer *a, const PlacedBuffer *b) {
    const InputField *fields = placer->checker->profile.fields;
    return a != b && (a->is_written || b->is_written) && !fields[a->field].is_restrict &&
           !fields[b->field].is_restrict;
}

static bool may_overlap_in_part(const Placer *placer, const PlacedBuffer *a,
                                const PlacedBuffer *b) {
    return may_be_equal(placer, a, b) &&
           !are_same_or_disjoint(&placer->checker->profile, a->field, b->field);
}

static void place_pair(Placer *placer, const BufferLayout *layout, const PlacedBuffer *moved,
                       const PlacedBuffer *fixed) {
    run_moved(placer, layout, moved->field, fixed->pointer - moved->pointer);
    for (unsigned at_top = 0; at_top < 2; at_top++) {
        uint64_t distance = least_overlap(moved->bytes, fixed->bytes, moved->step, at_top);
        if (may_overlap_in_part(placer, moved, fixed))
            run_moved(placer, layout, moved->field, distance);
        run_moved(placer, layout, moved->field, distance + (at_top ? moved->step : -moved->step));
    }
}

static void place_all_pairs(Placer *placer, const BufferLayout *layout) {
    EACH_OF (one, layout->buffers)
        for (const PlacedBuffer *other = layout->buffers.items; other < one; other++)
            if (may_be_equal(placer, one, other))
                place_pair(placer, layout, one->step < other->step ? one : other,
                           one->step < other->step ? other : one);
}

static ByteRange access_at(const AccessSpan *span, uint64_t which) {
    uint64_t address = span->addresses[which % SPAN_ADDRESSES];
    return (ByteRange){address, address + span->size};
}

/* A test before a loop bounds what one thread does there, so single accesses meet too. Returns
 * whether the seeded pair of instructions allowed a trial. */
static bool place_sample(Placer *placer, const BufferLayout *layout, uint64_t hash) {
    const AccessSpan *one = &layout->spans.items[mix(hash, 0) % layout->spans.count];
    const AccessSpan *other = &layout->spans.items[mix(hash, 1) % layout->spans.count];
    const PlacedBuffer *moved = buffer_of(layout, one->field);
    const PlacedBuffer *fixed = buffer_of(layout, other->field);
    if (!(one->writes || other->writes) || !may_be_equal(placer, moved, fixed))
        return false;
    ByteRange ranges[] = {moved->bytes, fixed->bytes};
    if (mix(hash, 2) % 3) {
        ranges[0] = access_at(one, mix(hash, 3));
        ranges[1] = access_at(other, mix(hash, 3 + mix(hash, 4) % 2 * 2));
    }
    /* A move by less may fail a test for alignment, and then shows nothing of the others. */
    uint64_t step =
        mix(hash, 6) % 8 == 0 && moved->step < VECTOR_BYTES ? VECTOR_BYTES : moved->step;
    run_moved(placer, layout, moved->field,
              may_overlap_in_part(placer, moved, fixed)
                  ? least_overlap(ranges[0], ranges[1], step, mix(hash, 7) % 2)
                  : fixed->pointer - moved->pointer);
    return true;
}

static void place_samples(Placer *placer, const BufferLayout *layout, uint64_t hash) {
    unsigned done = 0;
    for (uint32_t n = 0; layout->spans.count && done < SAMPLES_PER_LAYOUT && n < 64; n++)
        done += place_sample(placer, layout, mix(hash, n));
}

/* One of the numbers that the kernel is given, or 0. */
static uint32_t choose_number(const Checker *checker, uint64_t hash) {
    uint32_t chosen = 0;
    for (uint32_t id = 1, count = 0; id < checker->profile.count; id++) {
        const InputField *field = &checker->profile.fields[id];
        if (field->use == USED_AS_INTEGER &&
            (id <= checker->before->argument_size || field->is_constant) &&
            mix(hash, id) % ++count == 0)
            chosen = id;
    }
    return chosen;
}

/* Bounds go wrong where a stride is negative, a loop has no trips, or a product outgrows 32 bits.
 * They are tight only if every thread runs. */
static Trial with_odd_sizes(const Checker *checker, Trial trial, uint64_t hash) {
    static const int64_t odd[] = {-1, -3, -5, 0, 0x60000001, 0x60000001, -0x60000001};
    trial_shrink(checker->before, &trial, mix(hash, 0));
    if (mix(hash, 1) % 2) {
        trial.seed = hash;
        trial.argument_style = STYLE_SMALL;
    }
    for (uint64_t n = (mix(hash, 2) % 4 + 1) / 2; n > 0; n--) {
        uint32_t field = choose_number(checker, mix(hash, 2 + n));
        uint64_t value = (uint64_t)odd[mix(hash, 4 + n) % COUNT_OF(odd)];
        if (field)
            trial_override(&trial, (FieldOverride){field, .style = STYLE_EXACT, .value = value});
    }
    return trial;
}

static void place_oddly(Placer *placer) {
    const TrialSearch *search = placer->search;
    while (may_place(placer)) {
        uint64_t hash = mix(placer->checker->options->seed, placer->checker->verdict.trial_number);
        const ParentTrial *parent = mix(hash, 0) % 2 ? search->widest : good_parent(search, hash);
        BufferLayout layout = lay_out(
            placer, with_odd_sizes(placer->checker, parent->trial, mix(hash, 1)), parent->work);
        place_samples(placer, &layout, mix(hash, 2));
        arena_release(&placer->scratch);
    }
}

static void misalign(Placer *placer, const BufferLayout *layout, uint64_t widest, bool by_powers) {
    for (uint64_t amount = 1; amount < widest; amount++)
        EACH_OF (buffer, layout->buffers)
            if (amount % buffer->step == 0 && ((amount & (amount - 1)) == 0) == by_powers)
                run_moved(placer, layout, buffer->field, amount);
}

/* Other trials may reach wide accesses that the first does not. */
static void misalign_all(Placer *placer, const BufferLayout *first, uint64_t widest) {
    const TrialSearch *search = placer->search;
    misalign(placer, first, widest, true);
    for (uint32_t i = search->parents.count, done = 0;
         i-- > 0 && done < MISALIGNED_PARENTS && may_place(placer);) {
        const ParentTrial *parent = search->parents.items[i];
        if (parent == search->widest || !has_finished(parent) || !parent->reach)
            continue;
        BufferLayout layout = lay_out(placer, parent->trial, parent->work);
        misalign(placer, &layout, widest, true);
        done++;
    }
    misalign(placer, first, widest, false);
}

/* In bytes, among those of one module that differ and may reach a buffer. 0 if there are none. */
typedef struct AccessWidths {
    uint64_t least, most;
} AccessWidths;

static AccessWidths changed_widths(const CoverageDemand *demand) {
    AccessWidths widths = {0};
    EACH_POINTER (routine, demand->program->routines)
        for (const ExecInstr *instr = routine->code.items; instr && instr->id != UINT32_MAX;
             instr++) {
            const ExecOperation *operation = &instr->operation;
            if ((operation->action != DO_LD && operation->action != DO_ST) ||
                operation->space > SPACE_GLOBAL || !demand->needs[instr->id])
                continue;
            uint64_t size = exec_type_bits(operation->type) / 8 *
                            (uint64_t)(operation->action == DO_LD ? instr->result_count
                                                                  : instr->source_count - 1);
            widths.least = widths.least && widths.least < size ? widths.least : size;
            widths.most = widths.most > size ? widths.most : size;
        }
    return widths;
}

static bool tests_pointers(const Checker *checker) {
    const InputSpace *space = checker->space;
    if (checker->loop_tests.count || (checker->changes.version != WHOLE_BODY && !checker->fitter))
        return true;
    for (uint32_t input = SHAPE_INPUTS; space && input < space->formulas.inputs.count; input++)
        if (is_tested(space, input) &&
            checker->profile.fields[space->formulas.inputs.items[input].field].use ==
                USED_AS_POINTER)
            return true;
    return false;
}

void run_placements(TrialSearch *search) {
    Checker *checker = search->checker;
    Placer placer = {search, checker, {.heap = checker->arena->heap}};
    uint64_t trials = checker->options->trials;
    AccessWidths before = changed_widths(&checker->changes.demands[0]);
    AccessWidths after = changed_widths(&checker->changes.demands[1]);
    bool has_test = tests_pointers(checker);
    if (!search->widest || checker->verdict.reason || !(before.most || after.most || has_test))
        return;
    BufferLayout layout = lay_out(&placer, search->widest->trial, search->widest->work);
    allow(&placer, trials);
    if (after.most > before.least)
        misalign_all(&placer, &layout, after.most);
    allow(&placer, has_test ? TESTED_SHARE * trials : trials / 2);
    place_all_pairs(&placer, &layout);
    place_samples(&placer, &layout, checker->options->seed);
    if (has_test)
        place_oddly(&placer);
    arena_release(&placer.scratch);
}
