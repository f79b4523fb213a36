/* What the suites share. Criterion runs each test in a process of its own, with a fresh heap. */
#ifndef TESTS_UNIT_SUPPORT_H
#define TESTS_UNIT_SUPPORT_H

#include <criterion/criterion.h>
#include <string.h>

#include "include/ptxopt.h"
#include "ir/ssa.h"

#define HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"

extern Arena test_arena;

#define FORMAT(...) arena_format(&test_arena, __VA_ARGS__)

/* A module of one kernel, `k`, with %p, %r, %rd and %f declared. The body starts on line 5. */
const char *kernel_with(const char *body);

/* These fail the test on bad input. */
Module *parsed(const char *source);
Function *parsed_kernel(const char *body);

/* From 0, among the instructions alone. */
Stmt *instruction(const Function *function, unsigned index);

/* What ptxopt_optimize gave and said. */
typedef struct Outcome {
    ptxopt_status status;
    const char *output;   /* NULL unless it succeeded */
    const char *messages; /* a line each: `line:column: text` */
} Outcome;

/* `flags` are separated by spaces. */
Outcome optimized_bytes(const char *flags, const char *input, size_t size);
Outcome optimized(const char *flags, const char *input);

/* The same numbers in every run. */
uint32_t random_below(uint32_t limit);

#define ASSERT_HOLDS(text, part) cr_assert(strstr(text, part), "expected '%s' in:\n%s", part, text)

#endif
