#include "driver/wrap/plan.h"

#include "driver/wrap/process.h"
#include "driver/wrap/ptxas_command.h"

#include <string.h>

Words with_leading_flags(Words command, Words flags) {
    Words result = {0};
    words_push(&result, command.items[0]);
    words_extend(&result, flags);
    words_extend(&result, (Words){command.items + 1, command.count - 1});
    return result;
}

/* What the compiler prints when given `flag`, or NULL if it fails. */
static const char *ask(Words command, const char *flag) {
    const char *answer = scratch_file("answer");
    Streams streams = {.input = "/dev/null", .output = answer, .errors = answer};
    int status = run(with_leading_flags(command, (Words){&flag, 1}), streams);
    return status == 0 ? read_text(answer) : NULL;
}

static Compiler compiler_named_in(const char *text) {
    if (text && strstr(text, "nvcc"))
        return COMPILER_NVCC;
    return text && strstr(text, "clang") ? COMPILER_CLANG : COMPILER_OTHER;
}

Compiler identify_compiler(const char *program) {
    Compiler compiler = compiler_named_in(base_name(program));
    if (compiler != COMPILER_OTHER)
        return compiler;
    return compiler_named_in(ask((Words){&program, 1}, "--version"));
}

static bool has_prefixed(Words words, const char *prefix) {
    for (size_t i = 0; i < words.count; i++)
        if (after_prefix(words.items[i], prefix))
            return true;
    return false;
}

static void read_cicc_step(Plan *plan, Words step) {
    const char *output = words_after(step, "-o");
    plan->is_debug |= words_have(step, "-g");
    if (words_have(step, "-olto") || words_have(step, "-lto"))
        plan->defers_to_link = true;
    else if (output && !words_have(step, "--emit-optix-ir"))
        words_push(&plan->ptx_files, output);
}

static void read_cc1_step(Plan *plan, Words step) {
    const char *triple = words_after(step, "-triple");
    const char *output = words_after(step, "-o");
    if (!triple || !after_prefix(triple, "nvptx"))
        return;
    if (has_prefixed(step, "-flto="))
        plan->defers_to_link = true;
    else if (output && words_have(step, "-S") && !words_have(step, "-emit-llvm"))
        words_push(&plan->ptx_files, output);
}

static void read_step(Plan *plan, Words step) {
    const char *program = base_name(step.items[0]);
    /* After --ptxas-path, clang's ptxas may have any name, but it is always given --gpu-name. */
    if (equal(program, "ptxas") || words_have(step, "--gpu-name")) {
        PtxasCommand ptxas = ptxas_command_parse(step);
        plan->ptxas = step.items[0];
        plan->assembles |= ptxas_makes_code(&ptxas);
        plan->wants_coherent_loads |= asks_for_coherent_loads(ptxas.options);
    } else if (equal(program, "fatbinary")) {
        if (has_prefixed(step, "--image3=kind=ptx,") ||
            has_prefixed(step, "--image=profile=compute_"))
            plan->fatbinary = step.items[0];
        plan->wants_coherent_loads |= asks_for_coherent_loads(step);
    } else if (equal(program, "cicc")) {
        read_cicc_step(plan, step);
    } else if (words_have(step, "-cc1")) {
        read_cc1_step(plan, step);
    }
}

Plan plan_of(Compiler compiler, Words command) {
    bool is_nvcc = compiler == COMPILER_NVCC;
    const char *listing = ask(command, is_nvcc ? "--dryrun" : "-###");
    Plan plan = {.wants_coherent_loads = asks_for_coherent_loads(command)};
    Words lines = split_at(listing, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = after_prefix(lines.items[i], is_nvcc ? "#$ " : " ");
        Words step = split_quoted(line);
        if (step.count == 0)
            continue;
        if (is_nvcc && line[strcspn(line, "= \"/")] == '=')
            words_push(&plan.variables, line);
        else
            read_step(&plan, step);
    }
    return plan;
}

const char *plan_variable(const Plan *plan, const char *name) {
    const char *prefix = format("%s=", name);
    for (size_t i = plan->variables.count; i > 0; i--)
        if (after_prefix(plan->variables.items[i - 1], prefix))
            return after_prefix(plan->variables.items[i - 1], prefix);
    return NULL;
}
