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
    uint64_t limit = trial->focus ? 2 : trial->block_limit;
    return shape_volume(trial->grid) < limit ? shape_volume(trial->grid) : limit;
}

/* One of `count` neighbours in a grid or a block, half of them before `x` in a seeded row. */
static uint64_t near_sample(uint64_t position, uint64_t count, const uint32_t shape[3], uint64_t x,
                            uint64_t seed) {
    uint64_t total = shape_volume(shape);
    uint64_t middle = x % shape[0] + mix(seed, x) % (total / shape[0]) * shape[0];
    return count == total ? position : (middle + total - count / 2 + position) % total;
}

/* One of `count` among `total` things: the first, the last, and some spread between them. */
static uint64_t spread_sample(uint64_t position, uint64_t count, uint64_t total, uint64_t seed) {
    if (count == total || position == 0)
        return position;
    if (position == count - 1)
        return total - 1;
    uint64_t stretch = (total - 2) / (count - 2);
    return 1 + (position - 1) * stretch + (position == 1 ? 0 : mix(seed, position) % stretch);
}

void trial_block(const Trial *trial, uint64_t position, uint32_t coordinates[3]) {
    uint64_t count = trial_block_count(trial);
    uint64_t total = shape_volume(trial->grid);
    uint64_t index = trial->focus ? near_sample(position, count, trial->grid,
                                                trial->focus / trial->block[0], trial->seed)
                                  : spread_sample(position, count, total, trial->seed);
    for (unsigned i = 0; i < 3; i++) {
        coordinates[i] =
            trial->is_solo ? trial->hints.block[i] : (uint32_t)(index % trial->grid[i]);
        index /= trial->grid[i];
    }
}

uint32_t trial_thread(const Trial *trial, uint32_t position, uint32_t count) {
    uint64_t total = shape_volume(trial->block);
    if (trial->is_solo)
        return trial->hints.thread;
    if (trial->focus)
        return (uint32_t)near_sample(position, count, trial->block, trial->focus, trial->seed);
    return (uint32_t)spread_sample(position, count, total, trial->seed);
}
