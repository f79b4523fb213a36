#include "check/trials/mutation.h"

#include "check/exec/value.h"
#include "check/trials/recipes.h"

/* One of the fields that the kernel uses, or 0. Arguments steer more than data does. */
static uint32_t choose_field(const ExecProgram *program, const InputProfile *profile,
                             uint64_t hash) {
    uint32_t end = hash % 3 ? 1 + program->argument_size : profile->count;
    uint32_t chosen = 0;
    uint64_t total = 0;
    for (uint32_t id = 1; id < end; id++) {
        const InputField *field = &profile->fields[id];
        unsigned weight = (field->use == USED_AS_INTEGER ? 4 : field->use != NOT_USED) +
                          2U * field->compared_count;
        total += weight;
        if (weight && mix(hash, id) % total < weight)
            chosen = id;
    }
    return chosen;
}

void trial_override(Trial *trial, FieldOverride override) {
    uint32_t kept = 0;
    for (uint32_t i = trial->override_count == MAX_OVERRIDES; i < trial->override_count; i++)
        if (trial->overrides[i].field != override.field || override.is_partial)
            trial->overrides[kept++] = trial->overrides[i];
    trial->overrides[kept] = override;
    trial->override_count = kept + 1;
}

static void override(Trial *trial, uint32_t field, InputStyle style, uint64_t hash) {
    trial_override(trial,
                   (FieldOverride){.field = field, .salt = (uint32_t)(hash >> 32), .style = style});
}

/* Turns round those of the last few comparisons that held, or those that did not: a bounds check
 * is a chain of either kind. */
static void reverse_comparisons(Trial *trial, uint64_t hash) {
    const ThreadHints *hints = &trial->hints;
    uint64_t reach = 1 + mix(hash, 0) % MAX_HINTS;
    for (uint32_t back = 1; back <= reach && back <= hints->count; back++) {
        ComparisonHint hint = hints->ring[(hints->count - back) % MAX_HINTS];
        InputStyle low = hash >> 8 & 1 ? STYLE_ZERO : STYLE_NEGATIVE;
        if (hint.held == (hash >> 9 & 1) && (hash >> 10 & 1 || mix(hash, hint.field) % 3))
            override(trial, hint.field, hint.was_greater ? low : STYLE_LARGE, hash);
    }
}

static BufferTouch choose_touch(const TouchSample *touches, uint64_t hash) {
    uint32_t count = touches->count < MAX_TOUCHES ? touches->count : MAX_TOUCHES;
    return count ? touches->sample[hash % count] : (BufferTouch){0};
}

/* Moves a pointer so that one of its accesses falls on a store through another. Chance would seldom
 * find the distance. */
static bool aim_pointer(const InputProfile *profile, Trial *trial, uint64_t hash) {
    for (unsigned attempt = 0; attempt < 4 && !trial->moved_field; attempt++) {
        hash = mix(hash, attempt);
        BufferTouch store = choose_touch(&trial->hints.stores, mix(hash, 0));
        BufferTouch other =
            choose_touch(hash % 4 ? &trial->hints.loads : &trial->hints.stores, mix(hash, 1));
        if (store.field && other.field && store.field != other.field &&
            !are_same_or_disjoint(profile, store.field, other.field)) {
            trial->moved_field = other.field;
            trial->moved_by = store.address - other.address;
            return true;
        }
    }
    return false;
}

Trial trial_mutate(const ExecProgram *program, const InputProfile *profile, const Trial *parent,
                   uint64_t seed) {
    Trial trial = *parent;
    uint64_t way = mix(seed, MAX_HINTS) % 10;
    if (way < 3 && aim_pointer(profile, &trial, seed)) {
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
            trial.overlap = (PointerOverlap)(choice % (POINTERS_MIXED + 1));
            trial.mixes_spaces = mix(hash, 2) % 2;
        } else if (hash % 10 < 5 || !field) {
            trial.memory_style = mix(hash, 2) % 2 ? STYLE_EDGE : (InputStyle)(choice % STYLE_COUNT);
            trial.memory_salt = hash;
        } else {
            bool compared = profile->fields[field].compared_count && mix(hash, 2) % 2;
            override(&trial, field, compared ? STYLE_COMPARED : choice % STYLE_COUNT, hash);
        }
    }
    return trial;
}

Trial trial_vary_data(const ExecProgram *program, const InputProfile *profile, const Trial *parent,
                      uint64_t seed) {
    static const InputStyle styles[] = {STYLE_SMALL, STYLE_MEDIUM, STYLE_RANDOM};
    Trial trial = *parent;
    trial.float_salt = seed % 4 ? seed : 0;
    /* Few changes keep the path, and many find the one index or count that hides the effect. */
    uint64_t changes = low_ones(mix(seed, 0) % 5);
    for (uint64_t change = 0; change < changes; change++) {
        uint64_t hash = mix(seed, 1 + change);
        uint32_t field = choose_field(program, profile, 3 * (hash >> 2));
        if (field && profile->fields[field].use != USED_AS_POINTER)
            override(&trial, field, styles[mix(hash, 0) % COUNT_OF(styles)], hash);
    }
    return trial;
}
