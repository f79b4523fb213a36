#include "programs/cc/plan.h"

#include "programs/wrap/demands.h"
#include "programs/wrap/outputs.h"
#include "programs/wrap/process.h"
#include "programs/wrap/ptxas_command.h"

#include <string.h>

typedef struct Reader {
    CompilerPlan plan;
    Words ptxas_words; /* all that may hold an option for ptxas */
    bool is_relocatable;
} Reader;

/* What the compiler prints when given `flag`. */
static const char *ask(Words command, const char *flag, Words variables, int *status) {
    const char *answer = scratch_file("answer");
    ChildSetup setup = {.input = "/dev/null", .output = answer, .errors = answer, variables};
    *status = run_command(with_flags_at(command, 1, (Words){&flag, 1}), setup);
    return read_text(answer);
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
    int status = 0;
    const char *version = ask((Words){&program, 1}, "--version", (Words){0}, &status);
    return status == 0 ? compiler_named_in(version) : COMPILER_OTHER;
}

const char *listing_flag(Compiler compiler) {
    return compiler == COMPILER_NVCC ? "--dryrun" : "-###";
}

static void read_cicc_step(Reader *reader, Words step) {
    CompilerPlan *plan = &reader->plan;
    const char *output = words_after(step, "-o");
    plan->is_debug |= words_have(step, "-g");
    reader->is_relocatable |= words_have_either(step, "--device-c", "--partial-link");
    if (words_have_either(step, "-olto", "-lto"))
        plan->defers_to_link = true;
    else if (words_have(step, "--emit-optix-ir"))
        plan->stops_at_ir = true;
    else if (output)
        words_push(&plan->ptx_files, output);
}

static void read_cc1_step(Reader *reader, Words step) {
    CompilerPlan *plan = &reader->plan;
    const char *triple = words_after(step, "-triple");
    const char *output = words_after(step, "-o");
    if (!triple || !after_prefix(triple, "nvptx"))
        return;
    /* Outside CUDA, as for OpenMP or plain C, device code is always linked. */
    reader->is_relocatable |=
        words_have(step, "-fgpu-rdc") || !words_have(step, "-fcuda-is-device");
    if (words_prefixed(step, "-flto="))
        plan->defers_to_link = true;
    else if (words_have_either(step, "-emit-llvm", "-emit-llvm-bc"))
        plan->stops_at_ir = true;
    else if (output && words_have(step, "-S"))
        words_push(&plan->ptx_files, output);
}

static void read_ptxas_step(Reader *reader, Words step) {
    PtxasCommand ptxas = ptxas_command_parse(step);
    reader->plan.ptxas = step.items[0];
    reader->plan.assembles |= ptxas_makes_code(&ptxas);
    reader->is_relocatable |= makes_relocatable_code(ptxas.options);
    words_extend(&reader->ptxas_words, ptxas.options);
}

static void read_fatbinary_step(Reader *reader, Words step) {
    if (words_prefixed(step, "--image3=kind=ptx,") ||
        words_prefixed(step, "--image=profile=compute_"))
        reader->plan.fatbinary = step.items[0];
    /* The driver will assemble the embedded PTX with these. */
    Words options = split_quoted(words_prefixed(step, "--cmdline="));
    reader->is_relocatable |= words_have(step, "--device-c") || makes_relocatable_code(options);
    words_extend(&reader->ptxas_words, options);
}

static bool mentions(Words step, const char *path) {
    const char *image = format("file=%s", path);
    for (size_t i = 0; i < step.count; i++)
        if (same_text(step.items[i], path) || strstr(step.items[i], image))
            return true;
    return false;
}

static bool is_output_flag(const char *word) {
    return same_text(word, "-o") || same_text(word, "--output-file") || same_text(word, "--create");
}

static void follow_files(CompilerPlan *plan, Words step) {
    Words outputs = {0};
    for (size_t i = 0; i < plan->outputs.count; i++)
        if (!mentions(step, plan->outputs.items[i]))
            words_push(&outputs, plan->outputs.items[i]);
    for (size_t i = 1; i < step.count; i++) {
        const char *word = step.items[i];
        if (is_output_flag(step.items[i - 1]))
            words_push(&outputs, word);
        else if (after_prefix(word, "--create="))
            words_push(&outputs, after_prefix(word, "--create="));
        else /* nvcc copies standard input to a file of this name */
            plan->reads_stream |= strstr(word, "_stdin") || is_stream(word);
    }
    plan->outputs = outputs;
}

static void read_step(Reader *reader, Words step) {
    const char *program = base_name(step.items[0]);
    reader->plan.has_steps = true;
    /* nvcc has ptxas check the syntax of PTX that is a product all the same. */
    if (!words_prefixed(step, "-arch=compute_"))
        follow_files(&reader->plan, step);
    /* After --ptxas-path, clang's ptxas may have any name, but it is always given --gpu-name. */
    if (same_text(program, "ptxas") || words_have(step, "--gpu-name"))
        read_ptxas_step(reader, step);
    else if (same_text(program, "fatbinary"))
        read_fatbinary_step(reader, step);
    else if (same_text(program, "cicc"))
        read_cicc_step(reader, step);
    else if (words_have(step, "-cc1"))
        read_cc1_step(reader, step);
}

static void read_variable(Reader *reader, const char *line) {
    CompilerPlan *plan = &reader->plan;
    /* These are the user's own, echoed in quotes. */
    if (after_prefix(line, "NVCC_"))
        return;
    const char *path = after_prefix(line, "PATH=");
    if (path && plan->variables.count == 0)
        plan->query = format("%.*s", (int)strcspn(path, ":"), path);
    if (after_prefix(line, "PTXAS_FLAGS="))
        words_push(&reader->ptxas_words, line);
    words_push(&plan->variables, line);
}

/* Even a dry run of nvcc would add rows to the table of --time. */
static Words without_timing(Words command) {
    Words kept = {0};
    for (size_t i = 0; i < command.count; i++) {
        const char *word = command.items[i];
        if (same_text(word, "--time") || same_text(word, "-time"))
            i++;
        else if (!after_prefix(word, "--time=") && !after_prefix(word, "-time="))
            words_push(&kept, word);
    }
    return kept;
}

static CompilerPlan failed_plan(int status, Words lines) {
    CompilerPlan plan = {.status = status};
    for (size_t i = 0; i < lines.count; i++)
        if (!strchr("# ", lines.items[i][0]) &&
            (strstr(lines.items[i], "error") || strstr(lines.items[i], "fatal")))
            words_push(&plan.errors, lines.items[i]);
    return plan;
}

CompilerPlan plan_of(Compiler compiler, Words command, Words variables) {
    bool is_nvcc = compiler == COMPILER_NVCC;
    int status = 0;
    const char *listing = ask(is_nvcc ? without_timing(command) : command, listing_flag(compiler),
                              variables, &status);
    Words lines = split_at(listing, "\n");
    if (status != 0)
        return failed_plan(status, lines);

    Reader reader = {.ptxas_words = arguments_of(compiler, command).words};
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = after_prefix(lines.items[i], is_nvcc ? "#$ " : " ");
        Words step = split_quoted(line);
        if (step.count == 0)
            continue;
        if (is_nvcc && line[strcspn(line, "= \"/")] == '=')
            read_variable(&reader, line);
        else
            read_step(&reader, step);
    }
    CompilerPlan plan = reader.plan;
    plan.stops_at_ir &= plan.ptx_files.count == 0; /* -save-temps goes there by way of IR */
    plan.ptxas_options = demands_among(reader.ptxas_words);
    if (reader.is_relocatable)
        words_push(&plan.ptxas_options, "--compile-only");
    return plan;
}

const char *plan_variable(const CompilerPlan *plan, const char *name) {
    return words_prefixed(plan->variables, format("%s=", name));
}
