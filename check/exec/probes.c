#include "check/exec/probes.h"

#include <string.h>

Probes probes_create(Arena *arena, const ExecProgram *program) {
    return (Probes){NEW_ARRAY(arena, ClosestComparison, program->instr_count + 1),
                    NEW_ARRAY(arena, ProbeReading, program->site_count + 1)};
}

void probes_clear(const Probes *probes, const ExecProgram *program) {
    memset(probes->comparisons, 0, program->instr_count * sizeof *probes->comparisons);
    memset(probes->loads, 0, program->site_count * sizeof *probes->loads);
}

static ProbeReading reading_of(ExecValue value, ExecType type) {
    bool is_input = origin_is_field(value.origin);
    return (ProbeReading){extend_bits(value.bits, type.bits, has_sign(type)),
                          is_input ? value.origin : 0, is_input && (value.marks & MARK_COPY)};
}

/* A number that is in the same order as the values. */
static uint64_t position_of(uint64_t bits, ExecType type) {
    uint64_t sign = (uint64_t)1 << (type.bits - 1);
    if (type.kind == LANE_FLOAT && (bits & sign))
        bits = sign - bits;
    return type.kind == LANE_FLOAT || has_sign(type) ? bits ^ (uint64_t)1 << 63 : bits;
}

void probes_note(const Probes *probes, const ExecInstr *instr, const ExecValue *sources,
                 const ExecValue *results) {
    ExecType type = instr->operation.type;
    ExecAction action = instr->operation.action;
    for (uint32_t i = 0; (action == DO_LD || action == DO_ATOM) && i < instr->result_count; i++)
        probes->loads[instr->site + i] = reading_of(results[i], type);
    if (action != DO_SETP)
        return;
    ClosestComparison *closest = &probes->comparisons[instr->id];
    ProbeReading a = reading_of(sources[0], type);
    ProbeReading b = reading_of(sources[1], type);
    uint64_t one = position_of(a.bits, type);
    uint64_t other = position_of(b.bits, type);
    uint64_t gap = one > other ? one - other : other - one;
    if (!closest->results || gap < closest->gap)
        *closest = (ClosestComparison){{a, b}, gap, closest->results};
    closest->results |= results[0].bits & 1 ? 2 : 1;
}
