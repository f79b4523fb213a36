#include "tests/unit/support.h"

#include "parser/parser.h"

static Heap heap;
Arena test_arena = {.heap = &heap};

const char *kernel_with(const char *body) {
    return FORMAT(HEADER ".entry k() { .reg .pred %%p<9>; .reg .b32 %%r<9>; .reg .b64 %%rd<9>; "
                         ".reg .f32 %%f<9>;\n%s\n}\n",
                  body);
}

Module *parsed(const char *source) {
    ParseError error;
    ParseOptions options = {.keep_initializers = true};
    Module *module = parse_module(&heap, source, strlen(source), &options, &error);
    cr_assert(module, "%s, in:\n%s", error.text, source);
    return module;
}

Function *parsed_kernel(const char *body) {
    return parsed(kernel_with(body))->functions.items[0];
}

Stmt *instruction(const Function *function, unsigned index) {
    EACH_INSTR (stmt, function)
        if (index-- == 0)
            return stmt;
    return NULL;
}

static void collect(const ptxopt_message *message, void *context) {
    Outcome *outcome = context;
    outcome->messages = FORMAT("%s%u:%u: %s\n", outcome->messages, message->at.line,
                               message->at.column, message->text);
}

Outcome optimized_bytes(const char *flags, const char *input, size_t size) {
    Outcome outcome = {.messages = ""};
    ptxopt_options *options = ptxopt_options_create();
    ptxopt_options_set_listener(options, collect, &outcome);
    for (char *flag = strtok(FORMAT("%s", flags), " "); flag; flag = strtok(NULL, " "))
        cr_assert_eq(ptxopt_options_set(options, flag), PTXOPT_OK, "%s", flag);
    char *output;
    outcome.status = ptxopt_optimize(options, input, size, &output, NULL);
    outcome.output = output ? FORMAT("%s", output) : NULL;
    ptxopt_free(output);
    ptxopt_options_destroy(options);
    return outcome;
}

Outcome optimized(const char *flags, const char *input) {
    return optimized_bytes(flags, input, strlen(input));
}

uint32_t random_below(uint32_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33) % limit;
}
