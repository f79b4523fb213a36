/* Fails each of the library's allocations in turn, on every module of tests/cases. The linker's
 * --wrap sends its calls here. */
#include <criterion/criterion.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "include/ptxopt.h"

enum { LARGEST_CASE = 1 << 16, MOST_PASSES = 32 };

/* Volatile, as the compiler believes that malloc and free touch no variable of ours. */
static volatile long until_failure; /* allocations; never, if it is negative */
static volatile long live;

static size_t applied[MOST_PASSES];
static bool has_cloned;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void __real_free(void *memory);

static bool succeeds(bool is_new) {
    if (until_failure-- == 0)
        return false;
    live += is_new;
    return true;
}

void *__wrap_malloc(size_t size) {
    return succeeds(true) ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    return succeeds(true) ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *old, size_t size) {
    return succeeds(!old) ? __real_realloc(old, size) : NULL;
}

void __wrap_free(void *memory) {
    live -= memory != NULL;
    __real_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier)

static void count_rewrites(const ptxopt_message *message, void *context) {
    (void)context;
    for (size_t i = 0; message->kind == PTXOPT_STATISTIC && ptxopt_pass(i); i++)
        applied[i] += strcmp(ptxopt_pass(i)->name, message->pass) == 0 ? message->applied : 0;
}

static ptxopt_status set_flags(ptxopt_options *options, const char *input) {
    char flags[512] = "--stats --remarks --verify-each ";
    const char *line = strstr(input, "// flags: ");
    if (line)
        sscanf(line, "// flags: %400[^\n]", flags + strlen(flags));
    ptxopt_status status = PTXOPT_OK;
    for (char *flag = strtok(flags, " "); flag && !status; flag = strtok(NULL, " "))
        status = ptxopt_options_set(options, flag);
    return status;
}

static ptxopt_status optimize(const char *input, size_t size) {
    ptxopt_options *options = ptxopt_options_create();
    if (!options)
        return PTXOPT_OUT_OF_MEMORY;
    ptxopt_options_set_listener(options, count_rewrites, NULL);
    char *output = NULL;
    ptxopt_status status = set_flags(options, input);
    if (!status)
        status = ptxopt_optimize(options, input, size, &output, NULL);
    has_cloned |= output && strstr(output, "$generic");
    if (!status)
        ptxopt_free(output);
    ptxopt_options_destroy(options);
    return status && output ? PTXOPT_INTERNAL_ERROR : status;
}

static void fail_each(const char *name, const char *input, size_t size, ptxopt_status in_the_end) {
    for (long failing = 0;; failing++) {
        live = 0;
        until_failure = failing;
        ptxopt_status status = optimize(input, size);
        bool has_failed = until_failure < 0;
        until_failure = -1;
        cr_assert(live == 0 && status == (has_failed ? PTXOPT_OUT_OF_MEMORY : in_the_end),
                  "%s, allocation %ld: %s, and %ld leaked", name, failing,
                  ptxopt_status_text(status), live);
        if (!has_failed) {
            cr_assert_gt(failing, 2, "%s: the allocations are not wrapped", name);
            return;
        }
    }
}

Test(allocation, fails_in_every_pass) {
    static char input[LARGEST_CASE];
    until_failure = -1;
    glob_t cases;
    cr_assert_eq(glob("*/*.ptx", 0, NULL, &cases), 0, "run this in tests/cases");
    for (size_t i = 0; i < cases.gl_pathc; i++) {
        FILE *file = fopen(cases.gl_pathv[i], "rb");
        cr_assert_not_null(file);
        size_t size = fread(input, 1, sizeof input - 1, file);
        fclose(file);
        input[size] = '\0';
        fail_each(cases.gl_pathv[i], input, size, PTXOPT_OK);
    }
    globfree(&cases);
    for (size_t i = 0; ptxopt_pass(i); i++)
        cr_expect_gt(applied[i], 0, "no case exercises %s", ptxopt_pass(i)->name);
    cr_expect(has_cloned);
}

Test(allocation, fails_while_bad_input_is_reported) {
    static const char input[] = ".version 8.0\n.target sm_90\n.entry k() { bra nowhere; }\n";
    fail_each("bad input", input, sizeof input, PTXOPT_BAD_INPUT);
}
