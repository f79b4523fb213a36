#include "check/exec/trial.h"

#include "check/exec/value.h"

#include <string.h>

Trial trial_of_launch(const KernelLaunch *launch, uint64_t block_limit) {
    Trial trial = {.launch = launch,
                   .dynamic_shared = launch->dynamic_shared,
                   .block_limit = block_limit,
                   .thread_limit = UINT32_MAX,
                   .memory_style = STYLE_ZERO};
    memcpy(trial.grid, launch->grid, sizeof trial.grid);
    memcpy(trial.block, launch->block, sizeof trial.block);
    return trial;
}

uint64_t trial_block_count(const Trial *trial) {
    if (trial->is_solo)
        return 1;
    return shape_volume(trial->grid) < trial->block_limit ? shape_volume(trial->grid)
                                                          : trial->block_limit;
}

uint64_t spread_sample(uint64_t position, uint64_t count, uint64_t total, uint64_t seed) {
    if (count == total || position == 0)
        return position;
    if (position == count - 1)
        return total - 1;
    uint64_t stretch = (total - 2) / (count - 2);
    return 1 + (position - 1) * stretch + (position == 1 ? 0 : mix(seed, position) % stretch);
}

void trial_block(const Trial *trial, uint64_t position, uint32_t coordinates[3]) {
    uint64_t index =
        spread_sample(position, trial_block_count(trial), shape_volume(trial->grid), trial->seed);
    for (unsigned i = 0; i < 3; i++) {
        coordinates[i] =
            trial->is_solo ? trial->hints.block[i] : (uint32_t)(index % trial->grid[i]);
        index /= trial->grid[i];
    }
}
