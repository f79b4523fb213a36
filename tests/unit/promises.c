/* Globs, and what --restrict and --assume promise. */
#include "ir/promises.h"
#include "tests/unit/support.h"

static Promises promises;

static const Function *function_from(const char *text) {
    return parsed(FORMAT(HEADER "%s", text))->functions.items[0];
}

static void promise(const char *value) {
    cr_assert_null(promises_add_restrict(&promises, &test_arena, value), "%s", value);
}

static bool is_restricted(const Function *kernel, uint32_t parameter, uint64_t begin,
                          uint64_t end) {
    return promises_restrict(&promises, kernel, "ns::blur(View)", parameter, begin, end);
}

Test(promises, globs) {
    static const struct {
        const char *glob;
        bool matches;
    } examples[] = {
        {"_Z4blur", true},
        {"*", true},
        {"_Z?b*r", true},
        {"*u*r**", true},
        {"_Z4blu", false},
        {"_Z4blur?", false},
        {"Z4*", false},
        {"_z4blur", false},
        {"ns::blur", true},
        {"ns::blur<*>", true},
        {"ns::blur<int, 3>(float*)", true},
        {"void ns::*", true},
        {"blur", false},
        {"*::blur", true},
        {"ns::blur<float*", false},
    };
    const Function *kernel = function_from(".entry _Z4blur() {}");
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        cr_expect_eq(
            glob_matches_function(examples[i].glob, kernel, "void ns::blur<int, 3>(float*)"),
            examples[i].matches, "%s", examples[i].glob);
    cr_expect_not(glob_matches_function("ns::blur", kernel, NULL));
}

Test(promises, globs_see_through_abi_tags) {
    static const struct {
        const char *glob;
        bool matches;
    } examples[] = {
        {"ns::Grid::scale", true},
        {"*::scale", true},
        {"ns::Grid::sc?le<int>", true},
        {"ns::Grid::scale<int>(Text)", true},
        {"ns::Grid[abi:a]::scale[abi:v1][abi:b]", true},
        {"*[abi:v1]*", true},
        {"*::scale[abi:v2]*", false},
        {"ns::Grid::scal", false},
        {"ns::Grid::scale?", false},
        {"ns::Grid", false},
    };
    const char *demangled = "void ns::Grid[abi:a]::scale[abi:v1][abi:b]<int>(Text[abi:cxx11])";
    const Function *kernel = function_from(".entry _Z5scale() {}");
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        cr_expect_eq(glob_matches_function(examples[i].glob, kernel, demangled),
                     examples[i].matches, "%s", examples[i].glob);
}

Test(promises, bare_restrict_covers_every_kernel_and_no_function) {
    const Function *kernel = function_from(".entry k() {}");
    cr_assert_not(is_restricted(kernel, 0, 0, 8));
    promise(NULL);
    cr_assert(is_restricted(kernel, 3, 16, 64));
    cr_assert_not(is_restricted(function_from(".func f() {}"), 0, 0, 8));
}

Test(promises, parameters_and_members_add_up) {
    const Function *kernel = function_from(".entry k() {}");
    promise("ns::blur:0,2+8");
    promise("other:1");
    cr_assert(is_restricted(kernel, 0, 24, 32) && is_restricted(kernel, 2, 8, 16));
    cr_assert_not(is_restricted(kernel, 1, 0, 8) || is_restricted(kernel, 2, 0, 8));
    cr_assert_not(is_restricted(kernel, 2, 8, 24));
    promise("k:2+16");
    cr_assert(is_restricted(kernel, 2, 8, 24));
}

Test(promises, malformed_rule_promises_nothing) {
    static const char *const values[] = {":0",   "k:",   "k:a",     "k:0,",
                                         "k:0+", "k:-1", "k:0+8+8", "k:4294967296"};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        cr_expect_not_null(promises_add_restrict(&promises, &test_arena, values[i]), "%s",
                           values[i]);
    cr_assert_eq(promises.rules.count, 0);
}

Test(promises, assumptions_are_taken_all_or_none) {
    cr_assert_not_null(promises_add_assumptions(&promises, &test_arena, "global-pointers,frame"));
    cr_assert_null(promises_add_assumptions(&promises, &test_arena, "no-index-wrap,frame-objects"));
    cr_assert_eq(promises.assumptions, ASSUME_NO_INDEX_WRAP | ASSUME_FRAME_OBJECTS);
}

Test(promises, comment_promises_for_its_own_function) {
    const Module *module = parsed(HEADER ".entry a() { // ptxopt: restrict, no-index-wrap\n }"
                                         ".entry b() { // ptxopt: no restrict here\n }");
    cr_assert(is_restricted(module->functions.items[0], 0, 0, 8));
    cr_assert_eq(promises_assumptions(&promises, module->functions.items[0]), ASSUME_NO_INDEX_WRAP);
    cr_assert_not(is_restricted(module->functions.items[1], 0, 0, 8));
}
