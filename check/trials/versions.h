/* A routine that chooses between two versions of its body is checked as two routines. */
#ifndef CHECK_TRIALS_VERSIONS_H
#define CHECK_TRIALS_VERSIONS_H

#include "check/trials/checker.h"

/* Sets the checker's changes: those of the fast path, if the second module has two versions. */
void find_versions(Checker *checker);

/* Whether there is a fallback, with changes of its own. */
bool has_changed_fallback(const Checker *checker);

/* What is needed to undo `force_fallback`. */
typedef struct ForcedFallback {
    ExecArg guard;
    CheckVerdict verdict;
    uint8_t *covered[2];
} ForcedFallback;

/* Sends every run to the fallback, and aims trials at its changes. The inputs that fail the test
 * may never get far, but a fallback should be right for any. */
ForcedFallback force_fallback(Checker *checker);

/* Returns whether the fallback agreed. If not, the verdict and what has run are as they were before
 * it was forced, since the test may keep it from those inputs. */
bool release_fallback(Checker *checker, const ForcedFallback *forced);

/* Leaves in the checker's changes what `agree` needs of both versions. */
void join_versions(Checker *checker, bool needs_both_ways);

#endif
