/* What the test at a kernel's entry has found out about its pointers. It is in force only while the
 * passes on memory run on the fast path; see opt/fast_path/distinct.h. */
#ifndef OPT_ANALYSIS_ALIAS_TESTED_WORDS_H
#define OPT_ANALYSIS_ALIAS_TESTED_WORDS_H

#include "opt/pass.h"

/* Eight bytes of a parameter or of a `.const` variable. */
typedef struct TestedWord {
    const Symbol *symbol; /* NULL in an unused item */
    uint64_t offset;
    uint64_t bit;
    uint64_t differs_from; /* the bits of other words */
    bool is_global;
} TestedWord;

typedef struct DistinctWords {
    TestedWord items[MOST_ORIGINS];
} DistinctWords;

static inline const TestedWord *tested_word(const Pass *pass, const Symbol *symbol, uint64_t begin,
                                            uint64_t end) {
    const DistinctWords *words = pass->fast_path ? pass->fast_path->distinct.words : NULL;
    for (size_t i = 0; words && end - begin == 8 && i < COUNT_OF(words->items); i++)
        if (words->items[i].symbol == symbol && words->items[i].offset == begin)
            return &words->items[i];
    return NULL;
}

#endif
