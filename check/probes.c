#include "check/probes.h"

#include <string.h>

Probes probes_create(Arena *arena, const Program *program) {
    return (Probes){NEW_ARRAY(arena, Closest, program->instr_count + 1),
                    NEW_ARRAY(arena, Reading, program->site_count + 1)};
}

void probes_clear(const Probes *probes, const Program *program) {
    memset(probes->comparisons, 0, program->instr_count * sizeof *probes->comparisons);
    memset(probes->loads, 0, program->site_count * sizeof *probes->loads);
}

static Reading reading_of(Value value, Scalar type) {
    bool is_input = origin_is_field(value.origin);
    return (Reading){extend(value.bits, type.bits, is_signed(type)), is_input ? value.origin : 0,
                     is_input && (value.marks & MARK_COPY)};
}

/* A number that is in the same order as the values. */
static uint64_t position_of(uint64_t bits, Scalar type) {
    uint64_t sign = (uint64_t)1 << (type.bits - 1);
    if (type.kind == KIND_FLOAT && (bits & sign))
        bits = sign - bits;
    return type.kind == KIND_FLOAT || is_signed(type) ? bits ^ (uint64_t)1 << 63 : bits;
}

void probes_note(const Probes *probes, const Instr *instr, const Value *sources,
                 const Value *results) {
    Scalar type = instr->operation.type;
    Action action = instr->operation.action;
    for (uint32_t i = 0; (action == DO_LD || action == DO_ATOM) && i < instr->result_count; i++)
        probes->loads[instr->site + i] = reading_of(results[i], type);
    if (action != DO_SETP)
        return;
    Closest *closest = &probes->comparisons[instr->id];
    Reading a = reading_of(sources[0], type);
    Reading b = reading_of(sources[1], type);
    uint64_t one = position_of(a.bits, type);
    uint64_t other = position_of(b.bits, type);
    uint64_t gap = one > other ? one - other : other - one;
    if (!closest->results || gap < closest->gap)
        *closest = (Closest){{a, b}, gap, closest->results};
    closest->results |= results[0].bits & 1 ? 2 : 1;
}
