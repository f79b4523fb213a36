/* What the user promises with --restrict and --assume. The optimizer relies on it, and the checker
 * discards the inputs that break it. */
#ifndef IR_PROMISES_H
#define IR_PROMISES_H

#include "ir/ir.h"

typedef enum Assumption {
    ASSUME_GLOBAL_POINTERS = 1 << 0,
    ASSUME_NO_INDEX_WRAP = 1 << 1,
    ASSUME_FRAME_OBJECTS = 1 << 2,
    ASSUME_ONE_DEFINITION = 1 << 3,
    ASSUME_SAME_OR_DISJOINT = 1 << 4,
} Assumption;

/* What a promise says of one instruction's result. */
typedef enum Promised {
    PROMISED_OBJECT_START = 1 << 0, /* frame-objects: an `add %SP, N` */
    PROMISED_NO_WRAP = 1 << 1,      /* no-index-wrap: a 32-bit `x + c` */
} Promised;

typedef struct RestrictedWord {
    uint32_t parameter;
    uint32_t offset;
    bool whole; /* no +OFFSET was given: every pointer in the parameter */
} RestrictedWord;

/* One --restrict flag. */
typedef struct RestrictRule {
    const char *glob;           /* NULL for every kernel */
    LIST(RestrictedWord) words; /* empty for every parameter */
} RestrictRule;

typedef struct Promises {
    uint32_t assumptions;
    LIST(RestrictRule) rules;
} Promises;

/* Each takes the text after `=`, NULL for a bare --restrict. They return NULL, or a message in
 * `arena` and leave the promises as they were. */
const char *promises_add_restrict(Promises *promises, Arena *arena, const char *value);
const char *promises_add_assumptions(Promises *promises, Arena *arena, const char *value);

/* Whether a glob of `*` and `?` matches the function's name, or `demangled` (which may be NULL)
 * with or without its return type, template arguments and parameters. */
bool glob_matches_function(const char *glob, const Function *function, const char *demangled);

/* Whether the pointers in bytes [begin, end) of a kernel's parameter are all `restrict`. */
bool promises_restrict(const Promises *promises, const Function *kernel, const char *demangled,
                       uint32_t parameter, uint64_t begin, uint64_t end);

/* The assumptions that hold in `function`, its annotations included. */
uint32_t promises_assumptions(const Promises *promises, const Function *function);

/* Whether `restrict` or `same-or-disjoint` may be promised of some of the kernel's pointers. */
bool promises_part_pointers(const Promises *promises, const Function *kernel);

/* Marks the instructions that the promises speak of. It is called once, before any pass: a promise
 * is about the code as it was read, and not about what comes to look like it. */
void promises_attach(const Promises *promises, Function *function);

/* `%SP` or `%SPL`, in which LLVM holds the address of the frame. */
bool is_stack_pointer(const Register *reg);

/* `add d, %SP, N` or `add d, %SPL, N`. */
bool adds_to_stack_pointer(const Stmt *stmt);

#endif
