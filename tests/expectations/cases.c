/* One Criterion test for each case, trap and twin: those named on the command line, or else all
 * that are under the current folder. A test's suite is its file's folder. */
#include "tests/expectations/case.h"
#include "tests/expectations/patterns.h"
#include "tests/expectations/program.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SECONDS_A_CASE = 120 };

/* A file's name in the test's own folder, or in one that is reached from there. */
static char *path_through(const char *step) {
    char *path = NULL;
    const struct criterion_test *test = criterion_current_test;
    cr_assert_geq(asprintf(&path, "%s/%s%s", test->category, step, test->name), 0);
    return path;
}

static void expect_partner(const char *step) {
    char *path = path_through(step);
    cr_expect_eq(access(path, R_OK), 0, "%s is missing: each trap has a twin", path);
    free(path);
}

static void expect_rewrite_is_needed(const Case *twin) {
    char *unmet = case_unmet(twin, twin->text, "");
    cr_expect_str_not_empty(unmet, "the twin passes though nothing is rewritten");
    free(unmet);
}

static void expect_fixed_point(const Case *test, const char *output) {
    char *flags = case_flags(test, "--verify-each");
    /* A second run would go on where that limit stopped the first. */
    if (!strstr(flags, " --max-rewrites")) {
        Printed again = run_ptxopt(flags, output);
        cr_expect_str_eq(again.output, output, "a second run changes\n%s\nto\n%s", output,
                         again.output);
        printed_release(&again);
    }
    free(flags);
}

static void expect_directives(const Case *test) {
    char *flags = case_flags(test, "--verify-each --remarks");
    Printed printed = run_ptxopt(flags, test->text);
    char *unmet = case_unmet(test, printed.output, printed.messages);
    cr_expect_str_empty(unmet, "%s%s%s", unmet, printed.messages, printed.output);
    expect_fixed_point(test, printed.output);
    free(unmet);
    printed_release(&printed);
    free(flags);
}

static void test_file(void) {
    char *path = path_through("");
    Case test = case_read(path);
    expect_directives(&test);
    if (pattern_found("\\btraps$", criterion_current_test->category))
        expect_partner("twins/");
    if (pattern_found("\\btraps/twins$", criterion_current_test->category)) {
        expect_partner("../");
        expect_rewrite_is_needed(&test);
    }
    case_release(&test);
    free(path);
}

/* What Criterion's Test macro does, for a name that is known only at run time. */
static void run_test(void) {
    criterion_internal_test_setup();
    criterion_internal_test_main(test_file);
    criterion_internal_test_teardown();
}

/* Criterion copies a test, but not what that points to. */
typedef struct Registration {
    struct criterion_test_extra_data data;
    char *folder;
} Registration;

static void register_file(struct criterion_test_set *set, const char *path, Registration *kept) {
    const char *slash = strrchr(path, '/');
    kept->folder = slash ? strndup(path, (size_t)(slash - path)) : strdup(".");
    kept->data = (struct criterion_test_extra_data){
        .identifier_ = path, .file_ = path, .line_ = 1, .timeout = SECONDS_A_CASE};
    struct criterion_test test = {slash ? slash + 1 : path, kept->folder, run_test, &kept->data};
    criterion_register_test(set, &test);
}

static bool run_files(char **paths, size_t count) {
    Registration *kept = calloc(count, sizeof *kept);
    struct criterion_test_set *set = criterion_initialize();
    for (size_t i = 0; i < count; i++)
        register_file(set, paths[i], &kept[i]);
    bool passes = criterion_run_all_tests(set);
    criterion_finalize(set);
    for (size_t i = 0; i < count; i++)
        free(kept[i].folder);
    free(kept);
    return passes;
}

int main(int argc, char **argv) {
    if (!criterion_handle_args(argc, argv, true))
        return EXIT_SUCCESS;
    if (optind < argc)
        return !run_files(argv + optind, (size_t)(argc - optind));
    glob_t found;
    if (glob("{cases/*,traps,traps/twins}/*.ptx", GLOB_BRACE, NULL, &found) != 0) {
        fprintf(stderr, "%s: name some cases, or run this in tests/\n", argv[0]);
        return EXIT_FAILURE;
    }
    bool passes = run_files(found.gl_pathv, found.gl_pathc);
    globfree(&found);
    return !passes;
}
