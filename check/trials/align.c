/* Patience diff: the rarest tokens are paired first, and then the stretches between them. */
#include "check/trials/align.h"

#include <stdlib.h>

enum { MAX_DEPTH = 24 };

typedef struct Stretch {
    uint32_t begin[2], end[2];
    uint32_t depth;
} Stretch;

typedef struct Occurrence {
    uint64_t token;
    uint32_t side, at;
} Occurrence;

typedef struct Aligner {
    Arena *arena;
    const TokenSequence *sequences;
    LIST(Stretch) pending;
    /* Room for the work on one stretch; the last three by position in the first sequence. */
    Occurrence *occurrences;
    uint32_t *tails, *candidates, *previous;
} Aligner;

static void pair(const Aligner *aligner, uint32_t first, uint32_t second) {
    aligner->sequences[0].partners[first] = second;
    aligner->sequences[1].partners[second] = first;
}

static bool pair_if_equal(const Aligner *aligner, uint32_t first, uint32_t second) {
    uint64_t token = aligner->sequences[0].tokens[first];
    if (!token || token != aligner->sequences[1].tokens[second])
        return false;
    pair(aligner, first, second);
    return true;
}

static bool has_both_sides(Stretch stretch) {
    return stretch.begin[0] < stretch.end[0] && stretch.begin[1] < stretch.end[1];
}

static void push_gaps(Aligner *aligner, Stretch whole) {
    const uint32_t *partners = aligner->sequences[0].partners;
    Stretch gap = whole;
    gap.depth++;
    for (uint32_t at = whole.begin[0]; at <= whole.end[0]; at++) {
        if (at < whole.end[0] && partners[at] == UNPAIRED)
            continue;
        gap.end[0] = at;
        gap.end[1] = at < whole.end[0] ? partners[at] : whole.end[1];
        if (has_both_sides(gap) && gap.depth <= MAX_DEPTH)
            PUSH(aligner->arena, aligner->pending, gap);
        gap.begin[0] = gap.end[0] + 1;
        gap.begin[1] = gap.end[1] + 1;
    }
}

static int compare_occurrences(const void *one, const void *other) {
    const Occurrence *a = one;
    const Occurrence *b = other;
    if (a->token != b->token)
        return a->token < b->token ? -1 : 1;
    if (a->side != b->side)
        return a->side < b->side ? -1 : 1;
    return a->at < b->at ? -1 : 1;
}

/* Proposes the n-th occurrence of a token for its n-th on the other side. Returns whether it did
 * for any. A token that occurs more often on one side is `uneven`. */
static bool propose(const Aligner *aligner, uint32_t count, uint32_t most, bool allows_uneven) {
    const Occurrence *all = aligner->occurrences;
    bool found = false;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint32_t counts[2] = {0, 0};
        for (; end < count && all[end].token == all[first].token; end++)
            counts[all[end].side]++;
        if (counts[0] > most || (counts[0] != counts[1] && !allows_uneven))
            continue;
        for (uint32_t i = 0; i < counts[0] && i < counts[1]; i++) {
            aligner->candidates[all[first + i].at] = all[first + counts[0] + i].at;
            found = true;
        }
    }
    return found;
}

/* Pairs the longest run of candidates that is in order. */
static void accept(const Aligner *aligner, Stretch stretch) {
    uint32_t length = 0;
    for (uint32_t at = stretch.begin[0]; at < stretch.end[0]; at++) {
        if (aligner->candidates[at] == UNPAIRED)
            continue;
        uint32_t low = 0;
        for (uint32_t high = length; low < high;) {
            uint32_t middle = (low + high) / 2;
            if (aligner->candidates[aligner->tails[middle]] < aligner->candidates[at])
                low = middle + 1;
            else
                high = middle;
        }
        aligner->previous[at] = low ? aligner->tails[low - 1] : UNPAIRED;
        aligner->tails[low] = at;
        length += low == length;
    }
    for (uint32_t at = aligner->tails[length - 1]; at != UNPAIRED; at = aligner->previous[at])
        pair(aligner, at, aligner->candidates[at]);
}

static void align_stretch(Aligner *aligner, Stretch stretch) {
    while (has_both_sides(stretch) && pair_if_equal(aligner, stretch.begin[0], stretch.begin[1])) {
        stretch.begin[0]++;
        stretch.begin[1]++;
    }
    while (has_both_sides(stretch) &&
           pair_if_equal(aligner, stretch.end[0] - 1, stretch.end[1] - 1)) {
        stretch.end[0]--;
        stretch.end[1]--;
    }
    uint32_t count = 0;
    for (uint32_t side = 0; side < 2; side++)
        for (uint32_t at = stretch.begin[side]; at < stretch.end[side]; at++)
            if (aligner->sequences[side].tokens[at])
                aligner->occurrences[count++] =
                    (Occurrence){aligner->sequences[side].tokens[at], side, at};
    for (uint32_t at = stretch.begin[0]; at < stretch.end[0]; at++)
        aligner->candidates[at] = UNPAIRED;
    qsort(aligner->occurrences, count, sizeof *aligner->occurrences, compare_occurrences);
    if (propose(aligner, count, 1, false) || propose(aligner, count, count, false) ||
        propose(aligner, count, count, true)) {
        accept(aligner, stretch);
        push_gaps(aligner, stretch);
    }
}

void align_sequences(Arena *arena, const TokenSequence sequences[2]) {
    uint32_t count = sequences[0].count + 1;
    Aligner aligner = {.arena = arena,
                       .sequences = sequences,
                       .occurrences = NEW_ARRAY(arena, Occurrence, count + sequences[1].count),
                       .tails = NEW_ARRAY(arena, uint32_t, count),
                       .candidates = NEW_ARRAY(arena, uint32_t, count),
                       .previous = NEW_ARRAY(arena, uint32_t, count)};
    push_gaps(&aligner, (Stretch){.end = {sequences[0].count, sequences[1].count}});
    while (aligner.pending.count)
        align_stretch(&aligner, POP(aligner.pending));
}
