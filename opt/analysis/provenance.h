/* What provenance.c and pointer_arithmetic.c share. */
#ifndef OPT_ANALYSIS_PROVENANCE_H
#define OPT_ANALYSIS_PROVENANCE_H

#include "opt/analysis/origins.h"

enum { INTEGER = MAY_BE_OFFSET | MAY_LACK_BASE, UNKNOWN_SPACE = 1 << SPACE_GENERIC };

static inline Provenance pointer_to(OriginSet origin, unsigned spaces, unsigned traits) {
    return (Provenance){origin, origin, (uint8_t)spaces, (uint8_t)traits};
}

static inline Provenance integer(OriginSet taint, unsigned traits) {
    return (Provenance){0, taint, 0, (uint8_t)(INTEGER | traits)};
}

static inline Provenance joined(Provenance a, Provenance b) {
    return (Provenance){a.bases | b.bases, a.taint | b.taint, a.spaces | b.spaces,
                        a.traits | b.traits};
}

/* It may point into all that went into it. */
static inline Provenance disguised(Provenance a) {
    return (Provenance){a.taint, a.taint, a.taint ? UNKNOWN_SPACE : 0, a.traits | INTEGER};
}

static inline Provenance loaded(OriginSet taint, Space space) {
    return pointer_to(ORIGIN_BIT(ORIGIN_LOADED) | taint, 1U << space, MAY_BE_OFFSET);
}

/* The same, or anywhere: it may be a pointer that was put together from pieces. */
static inline Provenance rebuilt(Provenance a) {
    return joined(disguised(a), loaded(0, SPACE_GENERIC));
}

/* Of a pure integer instruction's 64-bit result. `in` is by operand, and `all` joins them. */
Provenance compute_provenance(Pass *pass, Origins *origins, const Stmt *def, const Provenance *in,
                              Provenance all);

/* A null or undefined alternative is never dereferenced. */
bool is_void(const Pass *pass, ValueId id);

#endif
