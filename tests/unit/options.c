/* Flags, as the library takes them. */
#include "lib/options.h"
#include "tests/unit/support.h"

static ptxopt_options *options;

static void create(void) {
    options = ptxopt_options_create();
}

static void destroy(void) {
    ptxopt_options_destroy(options);
}

static const char *pipeline_after(const char *flag) {
    cr_assert_eq(ptxopt_options_set(options, flag), PTXOPT_OK, "%s", flag);
    Settings settings = options_settings(options, &test_arena);
    const char *names = "";
    for (uint32_t i = 0; i < settings.pipeline.count; i++)
        names = FORMAT("%s%s ", names, ptxopt_pass(settings.pipeline.items[i])->name);
    return names;
}

TestSuite(options, .init = create, .fini = destroy);

Test(options, passes_run_in_the_order_given) {
    cr_assert_str_eq(pipeline_after("--passes=dce,select-bfe,dce"), "dce select-bfe dce ");
    cr_assert_str_eq(pipeline_after("--disable=dce"), "select-bfe ");
    cr_assert_str_eq(pipeline_after("-O0"), "");
}

Test(options, default_pipeline_has_the_passes_marked_so) {
    const char *names = pipeline_after("--stats");
    for (size_t i = 0; ptxopt_pass(i); i++)
        cr_expect_eq(strstr(names, ptxopt_pass(i)->name) != NULL, ptxopt_pass(i)->by_default != 0);
    cr_assert(strstr(names, "forward-copies") < strstr(names, "infer-spaces"));
    cr_assert(strstr(names, "infer-spaces") < strstr(names, "promote-nc"));
}

Test(options, bad_flag_says_why_and_changes_nothing) {
    static const char *const examples[][2] = {
        {"--fast", "unknown option '--fast'"},
        {"--passes=dce,dc", "unknown pass 'dc'"},
        {"--disable=dce,", "unknown pass ''"},
        {"--passes", "needs a value"},
        {"--skip=", "needs a value"},
        {"--restrict=k:x", "GLOB[:N[+OFFSET],...]"},
        {"--assume=luck", "unknown assumption 'luck'"},
        {"--max-rewrites=-1", "whole number"},
        {"--divergent-index=local", "param or global"},
        {"--stats=1", "unknown option"},
    };
    const char *before = pipeline_after("--stats");
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        cr_assert_eq(ptxopt_options_set(options, examples[i][0]), PTXOPT_BAD_OPTION);
        ASSERT_HOLDS(ptxopt_options_error(options), examples[i][1]);
    }
    cr_assert_str_eq(pipeline_after("--stats"), before);
    cr_assert_str_empty(ptxopt_options_error(options));
}

Test(options, debug_module_passes_through) {
    static const char body[] = ".address_size 64\n.entry k() { .reg .b32 r; mov.b32 r, 1; }\n";
    const char *debug = FORMAT(".version 8.0\n.target sm_90, debug\n%s", body);
    Outcome outcome = optimized("--remarks --verify-each", debug);
    cr_assert_str_eq(outcome.output, debug);
    ASSERT_HOLDS(outcome.messages, "built for debugging");
    cr_assert_null(
        strstr(optimized("", FORMAT(".version 8.0\n.target sm_90\n%s", body)).output, "mov"));
}
