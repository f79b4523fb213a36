/* One function before the guard: which passes it loses, in what order, and which it may get back.
 */
#ifndef PROGRAMS_WRAP_SUSPECT_H
#define PROGRAMS_WRAP_SUSPECT_H

#include "programs/wrap/figures.h"

/* From list_rewrites. */
typedef struct RewriteLists {
    const char *all;
    const char *untested; /* without fast paths */
} RewriteLists;

typedef struct Suspect {
    const PtxasFigures *before;
    const char *reason; /* how it first got worse; NULL while it has not */
    Words passes;       /* that rewrote it, in the order of their loss */
    size_t parts;       /* so many of the first work only in its fast path, which follows them */
    bool *is_lost;      /* for each pass */
    size_t reach;       /* how many of them were ever lost */
    bool is_hopeless;   /* it was worse with none */
} Suspect;

extern const char fast_paths_name[];

void suspect_accuse(Suspect *suspect, const char *reason, RewriteLists rewrites);

/* Returns false if it has none left. */
bool suspect_lose_a_pass(Suspect *suspect);

/* Whether it lost this one of its passes on the way to the one that cured it. */
bool suspect_may_regain(const Suspect *suspect, size_t pass);

/* Whether it has lost them all. */
bool suspect_is_kept(const Suspect *suspect);

/* For one that is accused: the optimizer's flag that takes its losses back, and the user's note. */
const char *suspect_flag(const Suspect *suspect);
const char *suspect_note(const Suspect *suspect);

#endif
