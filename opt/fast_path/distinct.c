#include "opt/fast_path/distinct.h"

#include "opt/analysis/alias/origins.h"
#include "opt/cost.h"
#include "opt/fast_path/describe.h"
#include "opt/fast_path/pairs.h"
#include "opt/needs/entry.h"

enum { SIZE_OF_COMPARISON = 2 };

int64_t pairs_worth_testing(Pass *pass) {
    if (!is_same_or_disjoint(pass) || pass->module->address_bits != 64)
        return 0;
    const Pairs *pairs = choose_pairs(pass);
    if (!pairs->count || pass->optimizer->settings->passes_were_named)
        return pairs->count;
    Estimate plain = estimate(pass->cfg);
    int64_t test = SIZE_OF_COMPARISON * pairs->count;
    Estimate best = {plain.size + test, plain.work + test - pairs->accesses,
                     plain.delay - delay_of(pairs->accesses, pairs->waits) - pairs->coherent};
    return version_pays(plain, best) ? pairs->count : 0;
}

static Operand word_in_test(Pass *pass, const Origin *word) {
    return compute_in_test(
        pass, SPELL("ld.%s.u64", space_name(word->symbol->space)), 64,
        OPERANDS(bracketed(symbol_operand((Symbol *)word->symbol), (int64_t)word->begin)));
}

static const char *name_of(Pass *pass, const Origin *word) {
    return describe_word(pass->scratch, word->symbol, (int64_t)word->begin, 8);
}

/* A launch that does not use a pointer may leave it null, and others too. */
static void require_different(Pass *pass, const Origin *word, OriginSet others,
                              bool may_be_unused) {
    Operand pointer = word_in_test(pass, word);
    Operand holds = {0};
    const char *words = arena_format(pass->scratch, "%s differs from", name_of(pass, word));
    EACH_BIT (bit, others) {
        const Origin *other = &origins_of(pass)->items[bit];
        Operand second = word_in_test(pass, other);
        Operand differs = compute_in_test(pass, "setp.ne.u64", 1, OPERANDS(pointer, second));
        words = arena_format(pass->scratch, "%s%s %s", words, holds.kind ? "," : "",
                             name_of(pass, other));
        holds =
            holds.kind ? compute_in_test(pass, "and.pred", 1, OPERANDS(holds, differs)) : differs;
    }
    if (may_be_unused) {
        Operand is_null =
            compute_in_test(pass, "setp.eq.u64", 1, OPERANDS(pointer, integer_operand(0)));
        holds = compute_in_test(pass, "or.pred", 1, OPERANDS(holds, is_null));
    }
    require(pass, holds, words);
}

static void require_global(Pass *pass, const Origin *word) {
    Operand pointer = word_in_test(pass, word);
    require(pass, compute_in_test(pass, "isspacep.global", 1, OPERANDS(pointer)),
            arena_format(pass->scratch, "%s is global", name_of(pass, word)));
}

bool test_distinct(Pass *pass) {
    const Origins *origins = origins_of(pass);
    const Pairs *pairs = choose_pairs(pass);
    if (!pairs->count)
        return false;
    DistinctWords *words = NEW(pass->fast_path->arena, DistinctWords);
    OriginSet done = 0;
    /* Written pointers come first, so that the few of them lead the comparisons. */
    OriginSet turns[] = {pairs->written, ~pairs->written};
    for (size_t i = 0; i < COUNT_OF(turns); i++)
        EACH_BIT (bit, turns[i]) {
            const Origin *word = &origins->items[bit];
            if (!pairs->with[bit])
                continue;
            bool is_global = pairs->spaceless & ORIGIN_BIT(bit);
            words->items[bit] = (TestedWord){word->symbol, word->begin, ORIGIN_BIT(bit),
                                             pairs->with[bit], is_global};
            if (pairs->with[bit] & ~done)
                require_different(pass, word, pairs->with[bit] & ~done,
                                  pairs->written != ORIGIN_BIT(bit));
            if (is_global)
                require_global(pass, word);
            done |= ORIGIN_BIT(bit);
        }
    pass->fast_path->distinct.words = words;
    return true;
}
