#include "opt/phases.h"

#define PHASE(name, reach)
#define MORE_OF(name)
#define PASS(name) extern const PassInfo name##_pass;
#include "opt/passes/table.def"
#undef PASS

const PassInfo *const pass_table[PASS_COUNT] = {
#define PASS(name) &name##_pass,
#include "opt/passes/table.def"
};
#undef PHASE
#undef PASS
#undef MORE_OF

const PhaseRow phase_rows[] = {
#define PHASE(name, reach) {#name, reach},
#define PASS(name) {.pass = name##_index},
#define MORE_OF(name) PASS(name)
#include "opt/passes/table.def"
};
const size_t phase_row_count = sizeof phase_rows / sizeof *phase_rows;

size_t passes_with_reach(PhaseReach reach, uint8_t passes[PASS_COUNT]) {
    size_t count = 0;
    bool is_wanted = false;
    for (const PhaseRow *row = phase_rows; row < phase_rows + phase_row_count; row++)
        if (row->phase)
            is_wanted = row->reach == reach;
        else if (is_wanted)
            passes[count++] = (uint8_t)row->pass;
    return count;
}
