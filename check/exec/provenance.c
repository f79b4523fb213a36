#include "check/exec/provenance.h"

#include "check/exec/aliasing.h"
#include "check/exec/profiling.h"
#include "ir/promises.h"

enum { MARK_WRAPS = MARK_WRAPS_UNSIGNED | MARK_WRAPS_SIGNED };

typedef enum Rank {
    RANK_NONE,
    RANK_NARROW,
    RANK_WIDE,    /* an input that may yet turn out to be a pointer */
    RANK_POINTER, /* from here on, its value shows it */
    RANK_STRAYED, /* made from a parameter that points there, or a distance from another place */
    RANK_NEAR,    /* it points there itself */
} Rank;

/* How surely a source is the pointer in `result`. The buffers lie so far apart that values tell,
 * whatever arithmetic led to them. */
static Rank rank(const Machine *machine, ExecValue value, uint64_t result) {
    const InputField *field = origin_field(machine, value);
    uint64_t argument = 0;
    if (!value.origin)
        return RANK_NONE;
    if (is_generic_address(result) && zone_of(value.bits) == zone_of(result))
        return RANK_NEAR;
    if (is_pointer_argument(machine, value.origin, &argument) ? zone_of(argument) == zone_of(result)
                                                              : is_generic_address(-value.bits))
        return RANK_STRAYED;
    if (!field || is_generic_address(value.bits) ||
        (field->use == USED_AS_POINTER && field->target >= TO_SHARED_OFFSET))
        return RANK_POINTER;
    return value.marks & MARK_NARROW ? RANK_NARROW : RANK_WIDE;
}

static ExecValue likelier_pointer(const Machine *machine, ExecValue a, ExecValue b,
                                  uint64_t result) {
    if (!a.origin || !b.origin)
        return b.origin ? b : a;
    Rank first = rank(machine, a, result);
    Rank second = rank(machine, b, result);
    return second > first || (second == first && second >= RANK_POINTER && b.bits > a.bits) ? b : a;
}

static void inherit(ExecValue *result, ExecValue pointer) {
    result->origin = pointer.origin;
    result->marks |= pointer.marks & (MARK_NARROW | MARK_LOADED);
}

/* The result is `count` bytes of a copied argument or load, from `offset` on. */
static void inherit_bytes(const Machine *machine, ExecValue *result, ExecValue source,
                          uint64_t offset, unsigned count) {
    if (!(source.marks & MARK_COPY) || offset >= source.copied)
        return;
    inherit(result, source);
    if (source.origin + offset <= machine->program->argument_size)
        result->origin += (uint32_t)offset;
    unsigned left = source.copied - (unsigned)offset;
    result->copied = (uint8_t)(count < left ? count : left);
    result->marks |= MARK_COPY | (result->copied < 8 ? MARK_NARROW : 0);
}

/* The ways in which the 32-bit sum of `x` and `constant` leaves the range of its type. */
static uint8_t wraps(uint64_t x, int64_t constant) {
    int64_t as_unsigned = (int64_t)(uint32_t)x + constant;
    int64_t as_signed = extend_sign(x, 32) + constant;
    return (as_unsigned != (int64_t)(uint32_t)as_unsigned ? MARK_WRAPS_UNSIGNED : 0) |
           (as_signed != extend_sign((uint64_t)as_signed, 32) ? MARK_WRAPS_SIGNED : 0);
}

static uint8_t marks_of_sum(ExecAction action, const ExecValue *sources) {
    ExecValue x = sources[0];
    ExecValue c = sources[action == DO_MAD ? 2 : 1];
    uint8_t marks = (x.marks | c.marks) & MARK_WRAPS;
    if (action == DO_MAD) {
        x.bits *= sources[1].bits;
        x.marks &= sources[1].marks;
    }
    if (c.marks & MARK_CONSTANT)
        marks |= wraps(x.bits, extend_sign(action == DO_SUB ? -c.bits : c.bits, 32));
    else if (action != DO_SUB && (x.marks & MARK_CONSTANT))
        marks |= wraps(c.bits, extend_sign(x.bits, 32));
    return marks;
}

/* A sum that wrapped breaks no-index-wrap once it is widened and used as an address. */
static uint8_t wrap_marks(const ExecOperation *operation, const ExecValue *sources) {
    ExecAction action = operation->action;
    ExecType type = first_source_type(operation);
    if (type.bits != 32 || type.kind == LANE_FLOAT)
        return 0;
    uint8_t marks =
        sources[0].marks | (action == DO_MUL || action == DO_MAD ? sources[1].marks : 0);
    if (has_word(operation, WORD_WIDE) || (action == DO_CVT && operation->type.bits == 64))
        return marks & (has_sign(type) ? MARK_WRAPS_SIGNED : MARK_WRAPS_UNSIGNED)
                   ? MARK_WRAPPED_INDEX
                   : 0;
    if (action == DO_ADD || action == DO_SUB || action == DO_MAD)
        return marks_of_sum(action, sources);
    /* An `or` that adds keeps what its terms did, and cannot wrap itself. */
    if (action == DO_OR && !(sources[0].bits & sources[1].bits & UINT32_MAX))
        return (marks | sources[1].marks) & MARK_WRAPS;
    return action == DO_MUL || action == DO_SHL || action == DO_CVT ? marks & MARK_WRAPS : 0;
}

static void trace_conversion(const Machine *machine, ExecValue source, ExecValue *result) {
    const ExecOperation *operation = &machine->instr->operation;
    ExecType from = operation->second;
    ExecType to = operation->type;
    bool keeps_bits = from.kind != LANE_FLOAT && to.kind != LANE_FLOAT;
    if ((source.marks & MARK_COPY) && (!keeps_bits || to.bits > from.bits))
        learn_use(machine, source, from);
    inherit(result, source);
    if (!keeps_bits || from.bits < 64 || to.bits < 64)
        result->marks |= MARK_NARROW;
    if (keeps_bits)
        inherit_bytes(machine, result, source, 0, (from.bits < to.bits ? from.bits : to.bits) / 8U);
}

/* Shifts, masks and permutes may only be taking a copy apart, so they say nothing of its width. */
static bool uses_whole_value(ExecAction action) {
    return action <= DO_TESTP || action == DO_SHL || action == DO_SETP || action == DO_SET;
}

/* A product, quotient or shift of a pointer may become that pointer again. */
static ExecValue scaled_pointer(const Machine *machine, const ExecValue *sources, uint64_t result) {
    ExecValue pointer = {0};
    uint64_t argument = 0;
    for (unsigned i = 0; i < 2 && i < machine->instr->source_count; i++)
        if (machine->instr->operation.type.bits == 64 &&
            (is_generic_address(sources[i].bits) ||
             is_pointer_argument(machine, sources[i].origin, &argument)))
            pointer = likelier_pointer(machine, pointer, sources[i], result);
    return pointer;
}

static void trace_difference(Machine *machine, const ExecValue *sources, ExecValue *result) {
    group_pointers(machine, sources[0], sources[1]);
    /* A distance within one buffer leads nowhere else, but one between two leads to the first. */
    if (rank(machine, sources[1], 0) < RANK_POINTER ||
        zone_of(sources[0].bits) != zone_of(sources[1].bits))
        inherit(result, sources[0]);
}

static void trace_origin(Machine *machine, const ExecValue *sources, ExecValue *result) {
    const ExecOperation *operation = &machine->instr->operation;
    switch (operation->action) {
    case DO_ADD:
    case DO_AND:
    case DO_OR:
    case DO_XOR:
        /* `a + -b`, `a + ~b` and `a ^ b` are how compilers also subtract and compare. */
        if (sources[0].origin && sources[1].origin && operation->action == DO_XOR)
            group_pointers(machine, sources[0], sources[1]);
        for (unsigned i = 0; i < 2 && operation->action == DO_ADD; i++)
            if (sources[i].origin && is_in_buffer(-sources[i].bits))
                group_pointers(machine, sources[1 - i],
                               (ExecValue){.bits = -sources[i].bits, .origin = sources[i].origin});
        inherit(result, likelier_pointer(machine, sources[0], sources[1], result->bits));
        break;
    case DO_SUB:
        trace_difference(machine, sources, result);
        break;
    case DO_MAD:
        inherit(result,
                likelier_pointer(machine, sources[2],
                                 scaled_pointer(machine, sources, result->bits), result->bits));
        break;
    case DO_MIN:
    case DO_MAX:
        group_pointers(machine, sources[0], sources[1]);
        inherit(result, scaled_pointer(machine, sources, result->bits));
        if (result->origin)
            result->origin = sources[sources[1].bits == result->bits].origin;
        break;
    case DO_MUL:
    case DO_DIV:
    case DO_NEG:
    case DO_NOT:
    case DO_SHL:
        inherit(result, scaled_pointer(machine, sources, result->bits));
        break;
    case DO_BFI:
        inherit(result, sources[1]);
        break;
    case DO_SHR:
        if (sources[1].bits % 8 == 0)
            inherit_bytes(machine, result, sources[0], sources[1].bits / 8, 8);
        if (!result->origin)
            inherit(result, scaled_pointer(machine, sources, result->bits));
        break;
    case DO_CVTA:
        inherit(result, sources[0]);
        if (has_word(operation, WORD_TO) && operation->space == SPACE_GLOBAL)
            learn_pointer(machine, sources[0], TO_GLOBAL);
        else if (has_word(operation, WORD_TO) && operation->space == SPACE_SHARED)
            learn_pointer(machine, sources[0], TO_SHARED);
        break;
    default:
        break;
    }
}

static bool is_wide(uint64_t number) {
    return number != (uint64_t)extend_sign(number, 32);
}

/* Where a frame lies cancels out of two such sources, and is gone from a small result. */
static bool keeps_frame_place(const ExecInstr *instr, const ExecValue *sources, uint64_t result) {
    if (instr->operation.type.bits != 64 || !is_wide(result))
        return false;
    unsigned moving = 0;
    for (uint32_t i = 0; i < instr->source_count; i++)
        moving += moves_with_frame(sources[i].origin, sources[i].marks) && is_wide(sources[i].bits);
    return moving == 1;
}

void trace_instruction(Machine *machine, const ExecValue *sources, ExecValue *results) {
    const ExecInstr *instr = machine->instr;
    const ExecOperation *operation = &instr->operation;
    ExecAction action = operation->action;
    if (action == DO_MOV || action == DO_SELP || action == DO_SLCT)
        return;
    ExecType type = first_source_type(operation);
    uint8_t any = 0;
    uint8_t all = UINT8_MAX;
    for (uint32_t i = 0; i < instr->source_count; i++) {
        any |= sources[i].marks;
        all &= sources[i].marks;
    }
    if ((any & MARK_COPY) && uses_whole_value(action)) {
        for (uint32_t i = 0; i < instr->source_count; i++) {
            ExecType used = type.kind == LANE_FLOAT && action <= DO_MAD
                                ? float_source_type(operation, i)
                                : type;
            used.bits *= i == 2 && has_word(operation, WORD_WIDE) ? 2 : 1;
            if (sources[i].marks & MARK_COPY)
                learn_use(machine, sources[i], used);
        }
        for (unsigned i = 0; i < 2 && action == DO_SETP; i++)
            learn_comparison(machine, sources[i], sources[1 - i], type);
    }

    results[0].marks = (all & MARK_CONSTANT) | (any & MARK_WRAPPED_INDEX);
    if (machine->thread->frame->routine->assumptions & ASSUME_NO_INDEX_WRAP)
        results[0].marks |= wrap_marks(operation, sources);
    if (keeps_frame_place(instr, sources, results[0].bits))
        results[0].marks |= MARK_FRAME_PLACE;
    if (action == DO_SETP || action == DO_SET)
        group_pointers(machine, sources[0], sources[1]);
    if (action == DO_CVT)
        trace_conversion(machine, sources[0], results);
    else if (action == DO_SETP)
        note_hints(machine, sources, results[0].bits);
    else if (type.kind != LANE_FLOAT || action == DO_ADD)
        trace_origin(machine, sources, results);
    if (instr->object && (results[0].origin & FROM_FRAME))
        results[0].origin = FROM_FRAME | instr->object;
}

void trace_address(Machine *machine, ExecValue address, uint64_t generic, bool is_valid) {
    Space named = machine->instr->operation.space;
    Space space = space_at(generic);
    if (space == SPACE_GLOBAL && (!is_valid || named == SPACE_GLOBAL))
        learn_pointer(machine, address, named == SPACE_GENERIC ? TO_ANY_SPACE : TO_GLOBAL);
    else if (!is_valid && (space == SPACE_SHARED || space == SPACE_CONST))
        learn_pointer(machine, address, space == SPACE_SHARED ? TO_SHARED_OFFSET : TO_CONST_OFFSET);

    if (address.marks & MARK_WRAPPED_INDEX)
        stop_run(machine, END_PROMISE, "an index wraps, against no-index-wrap");
    if ((machine->inputs->assumptions & ASSUME_GLOBAL_POINTERS) && (address.marks & MARK_LOADED) &&
        named == SPACE_GENERIC && !in_window(generic, SPACE_GLOBAL))
        stop_run(machine, END_PROMISE, "a loaded pointer is not global, against global-pointers");
}

void trace_frame_access(Machine *machine, ExecValue address, uint64_t offset, unsigned size) {
    if (!(machine->inputs->assumptions & ASSUME_FRAME_OBJECTS) || address.origin <= FROM_FRAME)
        return;
    ObjectBounds object = machine->program->objects.items[address.origin - FROM_FRAME - 1];
    if (offset < object.begin || offset + size > object.end)
        stop_run(machine, END_PROMISE, "an address leaves its object, against frame-objects");
}
