/* The executor's address map. The generic space is cut into zones so far apart that no scaled
 * 32-bit index leads from one to another, and the state spaces use different offsets, so an address
 * that is used in the wrong space hits nothing. */
#ifndef CHECK_EXEC_ADDRESS_H
#define CHECK_EXEC_ADDRESS_H

#include "ir/mnemonic.h"

typedef enum AddressZone {
    ZONE_NULL,
    ZONE_SHARED,
    ZONE_LOCAL,
    ZONE_CONST,
    ZONE_PARAM, /* this and all that follow are in the global window */
    ZONE_CODE,
    ZONE_VARIABLES,
    ZONE_RESULTS,  /* where a .func that is run directly leaves its results */
    ZONE_PRINTED,  /* what printf was given */
    ZONE_OVERLAP,  /* the buffer of the pointers that overlap; only buffers follow */
    ZONE_INDIRECT, /* the buffers of pointers that are found in memory */
    ZONE_BUFFERS = 16,
    ZONE_LIMIT = 16384,
} AddressZone;

/* Offsets within the state spaces. */
enum {
    SHARED_START = 0x400,
    SHARED_DYNAMIC = 0x800000,
    SHARED_DYNAMIC_SIZE = 227 * 1024,
    FOREIGN_START = 0xc00000, /* shared or constant memory that an input points to */
    FOREIGN_END = 0x1000000,
    CONST_START = 0x1000000,
    PARAM_START = 0x8000000,
    PARAM_STRIDE = 0x10000,
    LOCAL_START = 0x20000000,
    FRAME_STRIDE = 0x400000,
    MAX_NESTED_CALLS = 256,
    RED_ZONE = 0x1000,
};

/* The zones start at no round number. A pointer that a kernel reads as two halves gets seeded
 * integers, and those must not land in a window, where no launch could put it. They stay
 * low enough for the host comparison to map its buffers at the same addresses. */
enum { ZONE_BITS = 40, FIRST_ZONE = 21 };

static inline uint64_t zone_base(uint64_t zone) {
    return zone == ZONE_NULL ? 0 : (FIRST_ZONE + zone) << ZONE_BITS;
}

/* A zone reaches as far below its base as above it. */
static inline uint64_t zone_of(uint64_t address) {
    uint64_t number = (address + ((uint64_t)1 << (ZONE_BITS - 1))) >> ZONE_BITS;
    return number == 0 ? ZONE_NULL : number > FIRST_ZONE ? number - FIRST_ZONE : ZONE_LIMIT;
}

static inline bool is_in_buffer(uint64_t address) {
    return zone_of(address) >= ZONE_OVERLAP && zone_of(address) < ZONE_LIMIT;
}

static inline bool is_generic_address(uint64_t address) {
    return zone_of(address) != ZONE_NULL && zone_of(address) < ZONE_LIMIT;
}

/* What cvta adds to an address in `space`. */
static inline uint64_t window_base(Space space) {
    switch (space) {
    case SPACE_SHARED:
        return zone_base(ZONE_SHARED);
    case SPACE_LOCAL:
        return zone_base(ZONE_LOCAL);
    case SPACE_CONST:
        return zone_base(ZONE_CONST);
    case SPACE_PARAM:
        return zone_base(ZONE_PARAM);
    default:
        return 0;
    }
}

static inline Space space_at(uint64_t address) {
    static const Space spaces[] = {SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONST,
                                   SPACE_PARAM};
    uint64_t zone = zone_of(address);
    return zone <= ZONE_PARAM ? spaces[zone] : SPACE_GLOBAL;
}

static inline bool in_window(uint64_t address, Space space) {
    Space actual = space_at(address);
    return actual == space || (actual == SPACE_PARAM && space == SPACE_GLOBAL);
}

#endif
