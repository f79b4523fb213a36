/* Every limit on input and on work; docs/limits.md states them for the user. Past a limit on work
 * an analysis knows less, or a pass leaves the code alone. What is worth doing is in opt/cost.c. */
#ifndef IR_LIMITS_H
#define IR_LIMITS_H

#include <stddef.h>
#include <stdint.h>

/* Input */
#define MAX_INPUT_SIZE ((size_t)INT32_MAX)
#define MAX_VARIABLE_SIZE ((uint64_t)1 << 48)
enum {
    MAX_SCOPE_DEPTH = 1000,
    MAX_PARSER_DEPTH = 10000,
    MAX_SELECTORS = 4095,
    MAX_RANGE = 100000000,
    MAX_ALIGN = 1 << 30,
    LONGEST_MNEMONIC = 1024,
};

/* The IR and the pipeline. Real code settles in a few rounds and sweeps. */
enum {
    SSA_STEPS = 1 << 20,
    SSA_STEPS_A_STATEMENT = 64,
    LONGEST_COPY_CHAIN = 16,
    LONGEST_CHAIN = 64,   /* of instructions that are followed back from an operand */
    FARTHEST_SCAN = 64,   /* statements, or blocks up the dominator tree */
    FARTHEST_LOC = 4096,  /* statements */
    MOST_RECOMPUTED = 16, /* instructions that a rewrite repeats in another place */
    MOST_ROUNDS = 64,
    MOST_CALL_SWEEPS = 8,
    MOST_SWEEPS = 32, /* of an analysis over the loops */
    MOST_TRIED = 16,  /* earlier candidates that a rewrite compares its own with */
};

/* Scalars. MOST_START + MOST_STEP * MOST_TRIPS fits 31 bits. */
enum {
    DEEPEST_DEMAND = 32, /* further back, values are worked out in order and not by recursion */
    MOST_TERMS = 8,
    MOST_FACTS_A_VALUE = 16,
    DEEPEST_CONDITION = 4,
    MOST_START = 1 << 28,
    MOST_STEP = 1 << 10,
    MOST_TRIPS = 1 << 20,
};

/* Fast paths */
enum {
    STEPS_A_PROOF = 96, /* values that one need may look into */
    MOST_GRANTS = 96,   /* needs of one kernel that add to what is known */
    MOST_DIVISIONS_JOINED = 2,
    LONGEST_TEST_SEARCHED = 256, /* statements */
    MOST_TRIAL_ROUNDS = 24,
};

/* Overlap tests */
enum {
    MOST_ZONED_ACCESSES = 128,
    MOST_ZONES = 16,
    MOST_TESTED_LOOPS = 4,
    STEPS_AN_EXTENT = 600,
    MOST_MONOMIALS = 16,
    MOST_WAYS = 4,
    MOST_IN_CEILING = 6,
    MOST_REQUIREMENTS = 1024,
};

/* Origins, frames and their copies. A set of origins or of objects is one word. */
enum {
    MOST_ORIGINS = 64,
    MOST_LOADS_OF_A_PARAMETER = 256,
    MOST_TWINNED = 256,    /* values that infer-spaces computes anew for one access */
    LONGEST_FORMAT = 4096, /* characters in the declaration of printf's string */
    MOST_FRAME_OBJECTS = 64,
    LARGEST_FRAME = 1 << 24,
    FRAME_BUDGET = 1 << 26, /* bytes that one analysis may visit */
    MOST_BASES = 8,
    MOST_OBJECT_STARTS = 4096,
    MOST_ESCAPES_COMPARED = 256,
    FARTHEST_CALL = 4096,
    DEEPEST_READER = 64,  /* each level holds a callee's analyses, and some stack */
    LARGEST_PASSED = 256, /* bytes of an argument or result of a call that is inlined */
    MOST_PIECES = 16,
    MOST_CHOICES = 64, /* places that an index into registers may reach */
    MOST_COPIES = 256,
    MOST_VIEWS = 32,
    MOST_VIEW_LOADS = 1024,
};

/* The searches of reuse-loads */
enum {
    STEPS_A_SEARCH = 64,
    STEPS_AN_EVENT_IN_LOOP = 64,
    STEPS_A_STATEMENT = 16,
    STEPS_A_FUNCTION = 1 << 18,
    MOST_MEMBERS = 256,
};

#endif
