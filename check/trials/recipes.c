#include "check/trials/recipes.h"

#include "check/exec/value.h"

typedef enum Size {
    SIZE_ONE,
    SIZE_FEW,
    SIZE_WARP,
    SIZE_BLOCK,
    SIZE_VAST, /* a few blocks and threads of a grid so large that indices wrap */
} Size;

typedef struct Recipe {
    Size size;
    InputStyle argument_style, memory_style;
    PointerOverlap overlap;
    uint32_t common;
} Recipe;

/* clang-format off */
static const Recipe recipes[] = {
    {SIZE_ONE,   STYLE_SMALL,   STYLE_SMALL,  POINTERS_APART,    4},
    {SIZE_FEW,   STYLE_SMALL,   STYLE_RANDOM, POINTERS_APART,    4},
    {SIZE_FEW,   STYLE_COMMON,  STYLE_MEDIUM, POINTERS_EQUAL,    4},
    {SIZE_WARP,  STYLE_ALIGNED, STYLE_ZERO,   POINTERS_APART,    16},
    {SIZE_VAST,  STYLE_SMALL,   STYLE_MEDIUM, POINTERS_APART,    4},
    {SIZE_ONE,   STYLE_MEDIUM,  STYLE_EDGE,   POINTERS_SHIFTED, 8},
    {SIZE_BLOCK, STYLE_COMMON,  STYLE_SMALL,  POINTERS_APART,    16},
    {SIZE_FEW,   STYLE_EDGE,    STYLE_RANDOM, POINTERS_APART,    4},
    {SIZE_FEW,   STYLE_TINY,    STYLE_TINY,   POINTERS_APART,    1},
    {SIZE_FEW,   STYLE_MEDIUM,  STYLE_MEDIUM, POINTERS_APART,    8},
    {SIZE_BLOCK, STYLE_LARGE,   STYLE_RANDOM, POINTERS_APART,    64},
    {SIZE_ONE,   STYLE_COMMON,  STYLE_COMMON, POINTERS_APART,    1},
    {SIZE_ONE,   STYLE_MIXED,   STYLE_MIXED,  POINTERS_MIXED,    2},
    {SIZE_BLOCK, STYLE_COMMON,  STYLE_ZERO,   POINTERS_APART,    64},
    {SIZE_WARP,  STYLE_COMMON,  STYLE_COMMON, POINTERS_APART,    32},
    {SIZE_FEW,   STYLE_RANDOM,  STYLE_EDGE,   POINTERS_EQUAL,    4},
    {SIZE_VAST,  STYLE_EDGE,    STYLE_MEDIUM, POINTERS_APART,    4},
    {SIZE_BLOCK, STYLE_ALIGNED, STYLE_ALIGNED, POINTERS_APART,   16},
};

/* By Size, then by how many dimensions the kernel reads. */
static const uint16_t blocks[][3][4][3] = {
    [SIZE_FEW] = {{{2, 1, 1}, {3, 1, 1}, {4, 1, 1}, {6, 1, 1}},
                  {{2, 2, 1}, {3, 2, 1}, {4, 1, 1}, {1, 3, 1}},
                  {{2, 2, 2}, {3, 1, 2}, {2, 2, 1}, {1, 2, 2}}},
    [SIZE_WARP] = {{{32, 1, 1}, {32, 1, 1}, {16, 1, 1}, {64, 1, 1}},
                   {{32, 1, 1}, {8, 4, 1}, {32, 2, 1}, {8, 8, 1}},
                   {{32, 1, 1}, {4, 4, 2}, {8, 2, 2}, {8, 8, 1}}},
    [SIZE_BLOCK] = {{{128, 1, 1}, {256, 1, 1}, {64, 1, 1}, {512, 1, 1}},
                    {{32, 8, 1}, {16, 16, 1}, {32, 4, 1}, {32, 32, 1}},
                    {{32, 8, 1}, {8, 8, 4}, {16, 16, 1}, {32, 2, 2}}},
    [SIZE_VAST] = {{{1024, 1, 1}, {1024, 1, 1}, {1024, 1, 1}, {256, 1, 1}},
                   {{1024, 1, 1}, {32, 32, 1}, {1024, 1, 1}, {32, 8, 1}},
                   {{1024, 1, 1}, {32, 32, 1}, {1024, 1, 1}, {16, 8, 8}}},
};
/* clang-format on */

static bool reads_axis(const ExecProgram *program, SpecialRegister position, unsigned axis) {
    return program->specials_read >> (position + axis) & 1;
}

static uint64_t most_threads(const ExecProgram *program) {
    const Function *entry = program->entry;
    uint64_t limit = program->most_threads ? program->most_threads : 1024;
    uint64_t most = 1;
    for (unsigned i = 0; i < 3; i++)
        most *= entry->max_threads[i] ? entry->max_threads[i] : 1;
    return entry->max_threads[0] && most < limit ? most : limit;
}

static void choose_block(const ExecProgram *program, Trial *trial, Size size, uint64_t hash) {
    const Function *entry = program->entry;
    unsigned axes = reads_axis(program, SREG_TID, 2) ? 2 : reads_axis(program, SREG_TID, 1);
    bool tells_threads_apart = (program->specials_read & 7 << SREG_TID) ||
                               program->specials_read >> SREG_LANEID || program->may_interleave;
    if (!tells_threads_apart && size != SIZE_FEW)
        size = SIZE_ONE;
    const uint32_t *declared = entry->required_threads[0] ? entry->required_threads : NULL;
    uint64_t most = most_threads(program);

    /* A kernel whose threads work together is usually written for the size that it declares. */
    if (!declared && entry->max_threads[0] && size >= SIZE_BLOCK &&
        (axes == 0 || entry->max_threads[1] > 1))
        declared = entry->max_threads;
    for (unsigned i = 0; i < 3; i++) {
        trial->block[i] = declared ? declared[i] : blocks[size][axes][hash % 4][i];
        trial->block[i] += trial->block[i] == 0;
    }
    for (unsigned i = 3; i-- > 0;)
        while (trial->block[i] > 1 && (trial->block[i] > most || shape_volume(trial->block) > most))
            trial->block[i] /= 2;
}

static void choose_shape(const ExecProgram *program, Trial *trial, Size size, uint64_t hash) {
    static const uint32_t vast[] = {1U << 22, 1U << 21, 1U << 24, INT32_MAX};
    choose_block(program, trial, size, hash);
    for (unsigned i = 0; i < 3; i++) {
        bool varies = size != SIZE_ONE && reads_axis(program, SREG_CTAID, i);
        trial->grid[i] = varies ? 1 + (uint32_t)(mix(hash, i) % 4) : 1;
    }
    if (size == SIZE_VAST && reads_axis(program, SREG_CTAID, 0))
        trial->grid[0] = vast[hash % 4];
    trial->block_limit = program->is_cooperative && shape_volume(trial->block) > 32 ? 2 : 4;
    trial->thread_limit = 8;
    trial->is_solo = false;
    trial->dynamic_shared = 48 * 1024;
}

void trial_reshape(const ExecProgram *program, Trial *trial, uint64_t hash) {
    choose_shape(program, trial, (Size)(hash % (SIZE_VAST + 1)), mix(hash, 0));
}

void trial_shrink(const ExecProgram *program, Trial *trial, uint64_t hash) {
    choose_shape(program, trial, hash % 2 ? SIZE_ONE : SIZE_FEW, mix(hash, 0));
}

bool trial_resize_block(const ExecProgram *program, Trial *trial, unsigned axis, uint64_t size) {
    const Function *entry = program->entry;
    if (entry->required_threads[0] || size == 0 || size > (axis == 2 ? 64 : 1024) ||
        shape_volume(trial->block) / trial->block[axis] * size > most_threads(program))
        return false;
    trial->block[axis] = (uint32_t)size;
    return true;
}

bool shape_is_allowed(const ExecProgram *program, const uint64_t grid[3], const uint64_t block[3]) {
    const uint32_t *required = program->entry->required_threads;
    for (unsigned i = 0; i < 3; i++)
        if (grid[i] - 1 >= (i ? UINT16_MAX : INT32_MAX) || block[i] - 1 >= (i == 2 ? 64 : 1024) ||
            (required[0] && block[i] != (required[i] ? required[i] : 1)))
            return false;
    return block[0] * block[1] * block[2] <= most_threads(program);
}

Trial trial_fresh(const ExecProgram *program, uint64_t seed, uint32_t number) {
    Recipe recipe = recipes[number % COUNT_OF(recipes)];
    Trial trial = {.seed = mix(seed, number),
                   .argument_style = recipe.argument_style,
                   .memory_style = recipe.memory_style,
                   .overlap = recipe.overlap,
                   .common = recipe.common,
                   .reversed = number % 3 == 2,
                   .mixes_spaces = number % 4 == 1};
    uint32_t round = number / COUNT_OF(recipes);
    if (round > 0 && mix(trial.seed, 1) % 2)
        trial.memory_style = (InputStyle)(mix(trial.seed, 2) % STYLE_COUNT);
    uint64_t variant = recipe.size == SIZE_VAST ? round : number / 3 + round;
    choose_shape(program, &trial, recipe.size, variant);
    return trial;
}
