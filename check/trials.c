#include "check/trials.h"

#include <string.h>

typedef enum Size {
    SIZE_ONE,
    SIZE_FEW,
    SIZE_WARP,
    SIZE_BLOCK,
    SIZE_VAST, /* a few blocks and threads of a grid so large that indices wrap */
} Size;

typedef struct Recipe {
    Size size;
    Style argument_style, memory_style;
    Overlap overlap;
    uint32_t common;
} Recipe;

/* clang-format off */
static const Recipe recipes[] = {
    {SIZE_ONE,   STYLE_SMALL,   STYLE_SMALL,  OVERLAP_NONE,    4},
    {SIZE_FEW,   STYLE_SMALL,   STYLE_RANDOM, OVERLAP_NONE,    4},
    {SIZE_FEW,   STYLE_COMMON,  STYLE_MEDIUM, OVERLAP_SAME,    4},
    {SIZE_WARP,  STYLE_ALIGNED, STYLE_ZERO,   OVERLAP_NONE,    16},
    {SIZE_VAST,  STYLE_SMALL,   STYLE_MEDIUM, OVERLAP_NONE,    4},
    {SIZE_ONE,   STYLE_MEDIUM,  STYLE_EDGE,   OVERLAP_SHIFTED, 8},
    {SIZE_BLOCK, STYLE_COMMON,  STYLE_SMALL,  OVERLAP_NONE,    16},
    {SIZE_FEW,   STYLE_EDGE,    STYLE_RANDOM, OVERLAP_NONE,    4},
    {SIZE_FEW,   STYLE_TINY,    STYLE_TINY,   OVERLAP_NONE,    1},
    {SIZE_FEW,   STYLE_MEDIUM,  STYLE_MEDIUM, OVERLAP_NONE,    8},
    {SIZE_BLOCK, STYLE_LARGE,   STYLE_RANDOM, OVERLAP_NONE,    64},
    {SIZE_ONE,   STYLE_COMMON,  STYLE_COMMON, OVERLAP_NONE,    1},
    {SIZE_ONE,   STYLE_MIXED,   STYLE_MIXED,  OVERLAP_SOME,    2},
    {SIZE_BLOCK, STYLE_COMMON,  STYLE_ZERO,   OVERLAP_NONE,    64},
    {SIZE_WARP,  STYLE_COMMON,  STYLE_COMMON, OVERLAP_NONE,    32},
    {SIZE_FEW,   STYLE_RANDOM,  STYLE_EDGE,   OVERLAP_SAME,    4},
    {SIZE_VAST,  STYLE_EDGE,    STYLE_MEDIUM, OVERLAP_NONE,    4},
    {SIZE_BLOCK, STYLE_ALIGNED, STYLE_ALIGNED, OVERLAP_NONE,   16},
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

static void describe_parameter(Field *fields, const Symbol *input, uint32_t size) {
    for (uint32_t i = 0; i < size; i++)
        fields[i].room = (uint8_t)(size - i < 8 ? size - i : 8);
    if (size == 0 || input->dimensions.count || input->vector > 1)
        return;
    Scalar type = scalar_named(input->type_text, strlen(input->type_text));
    fields->width = fields->room;
    if (type.kind == KIND_FLOAT) {
        fields->use = USE_FLOAT;
        fields->format = type.format;
    } else if (input->is_pointer) {
        fields->use = USE_POINTER;
        fields->pointee_align = input->pointee_align;
        fields->target = input->pointee == SPACE_SHARED  ? TARGET_SHARED_OFFSET
                         : input->pointee == SPACE_CONST ? TARGET_CONST_OFFSET
                                                         : TARGET_GLOBAL;
    }
}

Profile profile_create(Arena *arena, const Program *program) {
    Profile profile = {.count = 1 + program->argument_size + program->site_count};
    profile.fields = NEW_ARRAY(arena, Field, profile.count);
    for (uint32_t i = 0; i < program->parameters.count; i++) {
        Parameter parameter = program->parameters.items[i];
        describe_parameter(&profile.fields[1 + parameter.offset], program->entry->inputs.items[i],
                           parameter.size);
    }
    return profile;
}

static bool reads_axis(const Program *program, SpecialId position, unsigned axis) {
    return program->specials_read >> (position + axis) & 1;
}

static uint64_t most_threads(const Function *entry) {
    uint64_t most = 1;
    for (unsigned i = 0; i < 3; i++)
        most *= entry->max_threads[i] ? entry->max_threads[i] : 1;
    return entry->max_threads[0] && most < 1024 ? most : 1024;
}

static void choose_block(const Program *program, Trial *trial, Size size, uint64_t hash) {
    const Function *entry = program->entry;
    unsigned axes = reads_axis(program, SPECIAL_TID, 2) ? 2 : reads_axis(program, SPECIAL_TID, 1);
    bool tells_threads_apart = (program->specials_read & 7 << SPECIAL_TID) ||
                               program->specials_read >> SPECIAL_LANEID || program->may_interleave;
    if (!tells_threads_apart && size != SIZE_FEW)
        size = SIZE_ONE;
    const uint32_t *declared = entry->required_threads[0] ? entry->required_threads : NULL;
    uint64_t most = most_threads(entry);

    /* A kernel whose threads work together is usually written for the size that it declares. */
    if (!declared && entry->max_threads[0] && size >= SIZE_BLOCK &&
        (axes == 0 || entry->max_threads[1] > 1))
        declared = entry->max_threads;
    for (unsigned i = 0; i < 3; i++) {
        trial->block[i] = declared ? declared[i] : blocks[size][axes][hash % 4][i];
        trial->block[i] += trial->block[i] == 0;
    }
    for (unsigned i = 3; i-- > 0;)
        while (trial->block[i] > 1 && (trial->block[i] > most || volume(trial->block) > most))
            trial->block[i] /= 2;
}

static void choose_shape(const Program *program, Trial *trial, Size size, uint64_t hash) {
    static const uint32_t vast[] = {1U << 22, 1U << 21, 1U << 24, INT32_MAX};
    choose_block(program, trial, size, hash);
    for (unsigned i = 0; i < 3; i++) {
        bool varies = size != SIZE_ONE && reads_axis(program, SPECIAL_CTAID, i);
        trial->grid[i] = varies ? 1 + (uint32_t)(mix(hash, i) % 4) : 1;
    }
    if (size == SIZE_VAST && reads_axis(program, SPECIAL_CTAID, 0))
        trial->grid[0] = vast[hash % 4];
    trial->block_limit = program->is_cooperative && volume(trial->block) > 32 ? 2 : 4;
    trial->thread_limit = 8;
    trial->is_solo = false;
    trial->dynamic_shared = 48 * 1024;
}

void trial_reshape(const Program *program, Trial *trial, uint64_t hash) {
    choose_shape(program, trial, (Size)(hash % (SIZE_VAST + 1)), mix(hash, 0));
}

bool trial_resize_block(const Program *program, Trial *trial, unsigned axis, uint64_t size) {
    const Function *entry = program->entry;
    if (entry->required_threads[0] || size == 0 || size > (axis == 2 ? 64 : 1024) ||
        volume(trial->block) / trial->block[axis] * size > most_threads(entry))
        return false;
    trial->block[axis] = (uint32_t)size;
    return true;
}

Trial trial_fresh(const Program *program, uint64_t seed, uint32_t number) {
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
        trial.memory_style = (Style)(mix(trial.seed, 2) % STYLE_COUNT);
    uint64_t variant = recipe.size == SIZE_VAST ? round : number / 3 + round;
    choose_shape(program, &trial, recipe.size, variant);
    return trial;
}

/* One of the fields that the kernel uses, or 0. Arguments steer more than data does. */
static uint32_t choose_field(const Program *program, const Profile *profile, uint64_t hash) {
    uint32_t end = hash % 3 ? 1 + program->argument_size : profile->count;
    uint32_t chosen = 0;
    uint64_t total = 0;
    for (uint32_t id = 1; id < end; id++) {
        const Field *field = &profile->fields[id];
        unsigned weight =
            (field->use == USE_INTEGER ? 4 : field->use != USE_NONE) + 2U * field->compared_count;
        total += weight;
        if (weight && mix(hash, id) % total < weight)
            chosen = id;
    }
    return chosen;
}

/* It replaces the field's earlier ones, unless it is partial. When there is no room, the oldest
 * goes. */
void trial_override(Trial *trial, Override override) {
    uint32_t kept = 0;
    for (uint32_t i = trial->override_count == MAX_OVERRIDES; i < trial->override_count; i++)
        if (trial->overrides[i].field != override.field || override.is_partial)
            trial->overrides[kept++] = trial->overrides[i];
    trial->overrides[kept] = override;
    trial->override_count = kept + 1;
}

static void override(Trial *trial, uint32_t field, Style style, uint64_t hash) {
    trial_override(trial,
                   (Override){.field = field, .salt = (uint32_t)(hash >> 32), .style = style});
}

/* Turns round those of the last few comparisons that held, or those that did not: a bounds check
 * is a chain of either kind. */
static void reverse_comparisons(Trial *trial, uint64_t hash) {
    const Hints *hints = &trial->hints;
    uint64_t reach = 1 + mix(hash, 0) % MAX_HINTS;
    for (uint32_t back = 1; back <= reach && back <= hints->count; back++) {
        Hint hint = hints->ring[(hints->count - back) % MAX_HINTS];
        Style low = hash >> 8 & 1 ? STYLE_ZERO : STYLE_NEGATIVE;
        if (hint.held == (hash >> 9 & 1) && (hash >> 10 & 1 || mix(hash, hint.field) % 3))
            override(trial, hint.field, hint.was_greater ? low : STYLE_LARGE, hash);
    }
}

static Touch choose_touch(const Touches *touches, uint64_t hash) {
    uint32_t count = touches->count < MAX_TOUCHES ? touches->count : MAX_TOUCHES;
    return count ? touches->sample[hash % count] : (Touch){0};
}

/* Moves a pointer so that one of its accesses falls on a store through another. Chance would seldom
 * find the distance. */
static bool aim_pointer(Trial *trial, uint64_t hash) {
    for (unsigned attempt = 0; attempt < 4 && !trial->moved_field; attempt++) {
        hash = mix(hash, attempt);
        Touch store = choose_touch(&trial->hints.stores, mix(hash, 0));
        Touch other =
            choose_touch(hash % 4 ? &trial->hints.loads : &trial->hints.stores, mix(hash, 1));
        if (store.field && other.field && store.field != other.field) {
            trial->moved_field = other.field;
            trial->moved_by = store.address - other.address;
            return true;
        }
    }
    return false;
}

Trial trial_mutate(const Program *program, const Profile *profile, const Trial *parent,
                   uint64_t seed) {
    Trial trial = *parent;
    uint64_t way = mix(seed, MAX_HINTS) % 10;
    if (way < 3 && aim_pointer(&trial, seed)) {
        trial.is_solo = way > 0 && !program->is_cooperative;
        return trial;
    }
    if (way >= 7 && parent->hints.count) {
        reverse_comparisons(&trial, seed);
        return trial;
    }
    for (uint64_t change = 0; change <= seed % 3; change++) {
        uint64_t hash = mix(seed, change);
        uint64_t choice = mix(hash, 0);
        uint32_t field = choose_field(program, profile, mix(hash, 1));
        if (hash % 10 == 0) {
            trial_reshape(program, &trial, choice);
        } else if (hash % 10 == 1) {
            trial.moved_field = 0;
            trial.overlap = (Overlap)(choice % (OVERLAP_SOME + 1));
            trial.mixes_spaces = mix(hash, 2) % 2;
        } else if (hash % 10 < 5 || !field) {
            trial.memory_style = mix(hash, 2) % 2 ? STYLE_EDGE : (Style)(choice % STYLE_COUNT);
            trial.memory_salt = hash;
        } else {
            bool compared = profile->fields[field].compared_count && mix(hash, 2) % 2;
            override(&trial, field, compared ? STYLE_COMPARED : choice % STYLE_COUNT, hash);
        }
    }
    return trial;
}

Trial trial_vary_data(const Program *program, const Profile *profile, const Trial *parent,
                      uint64_t seed) {
    static const Style styles[] = {STYLE_SMALL, STYLE_MEDIUM, STYLE_RANDOM};
    Trial trial = *parent;
    trial.float_salt = seed % 4 ? seed : 0;
    /* Few changes keep the path, and many find the one index or count that hides the effect. */
    uint64_t changes = low_mask(mix(seed, 0) % 5);
    for (uint64_t change = 0; change < changes; change++) {
        uint64_t hash = mix(seed, 1 + change);
        uint32_t field = choose_field(program, profile, 3 * (hash >> 2));
        if (field && profile->fields[field].use != USE_POINTER)
            override(&trial, field, styles[mix(hash, 0) % COUNT_OF(styles)], hash);
    }
    return trial;
}

Trial trial_of_launch(const Launch *launch, uint64_t block_limit) {
    Trial trial = {.launch = launch,
                   .dynamic_shared = launch->dynamic_shared,
                   .block_limit = block_limit,
                   .thread_limit = UINT32_MAX,
                   .memory_style = STYLE_ZERO};
    memcpy(trial.grid, launch->grid, sizeof trial.grid);
    memcpy(trial.block, launch->block, sizeof trial.block);
    return trial;
}
