/* ptxopt_optimize: parse, optimize, print.
 *
 * A function that needs no other is finished and released as soon as it is parsed. Its memory is
 * then reused while it is still in the cache, and a module of kernels is never held whole. */
#include "emit/listing.h"
#include "emit/module.h"
#include "lib/messages.h"
#include "opt/pipeline.h"

#include <stdlib.h>

typedef struct Job {
    Heap heap;
    Arena arena;
    Text text; /* one function's at a time, and then the output */
    const ptxopt_options *options;
    Settings settings;
    Report report;
    Messenger messenger;
    Optimizer *optimizer;
    Emitter emitter;
} Job;

static void start_module(Job *job, Module *module) {
    if (job->optimizer)
        return;
    job->optimizer = optimizer_create(module, &job->settings, &job->report);
    job->emitter = emitter_create(module, &job->text, job->options->reprint);
}

static void send_listing(Job *job, Function *function) {
    Arena arena = {.heap = &job->heap};
    const Ssa *ssa = ssa_build(&arena, cfg_build(&arena, function));
    if (ssa) {
        emit_ssa(&job->emitter, ssa);
        job->text.bytes[job->text.length] = '\0';
        ptxopt_message message = {
            .kind = PTXOPT_DUMP, .text = job->text.bytes, .function = function_name(function)};
        send_message(&job->messenger, &message);
        job->text.length = 0;
    }
    arena_release(&arena);
}

static bool finish_early(Module *module, Function *function, void *context) {
    Job *job = context;
    start_module(job, module);
    options_admit(job->options, &job->settings, &job->arena, function);
    optimizer_admit(job->optimizer, function);
    if (job->options->print_ssa || !optimize_early(job->optimizer, function))
        return false;
    if (function->changed || job->options->reprint) {
        emit_function(&job->emitter, function);
        function->printed = arena_copy(&job->arena, job->text.bytes, job->text.length);
        function->printed_length = job->text.length;
        job->text.length = 0;
    }
    return true;
}

static ptxopt_status run(Job *job, const char *input, size_t size) {
    if (size > 0 && input[size - 1] == '\0')
        size--;
    else if (size <= INT32_MAX)
        input = arena_string(&job->arena, size ? input : "", size);
    job->settings = options_settings(job->options, &job->arena);
    job->messenger =
        (Messenger){.options = job->options, .arena = &job->arena, .source = input, .size = size};

    ParseOptions parsing = {
        .keep_initializers = job->options->reprint, .on_function = finish_early, .context = job};
    ParseError error;
    Module *module = parse_module(&job->heap, input, size, &parsing, &error);
    if (!module) {
        send_parse_error(&job->messenger, &error);
        return PTXOPT_BAD_INPUT;
    }
    start_module(job, module);
    optimize_rest(job->optimizer);
    job->messenger.module = module;
    send_report(&job->messenger, &job->settings, &job->report);
    if (job->report.has_fault)
        return PTXOPT_INTERNAL_ERROR;
    for (uint32_t i = 0; job->options->print_ssa && i < module->functions.count; i++)
        if (module->functions.items[i]->first)
            send_listing(job, module->functions.items[i]);
    emit_module(&job->emitter);
    job->text.bytes[job->text.length] = '\0';
    return PTXOPT_OK;
}

static ptxopt_status run_until_exhausted(Job *job, const char *input, size_t size) {
    if (setjmp(job->heap.on_exhaustion))
        return PTXOPT_OUT_OF_MEMORY;
    return run(job, input, size);
}

ptxopt_status ptxopt_optimize(const ptxopt_options *options, const char *input, size_t size,
                              char **output, size_t *output_size) {
    static const ptxopt_options defaults = {.settings.max_rewrites = UINT64_MAX};
    Job job = {.options = options ? options : &defaults};
    job.arena.heap = job.text.heap = &job.heap;
    ptxopt_status status = run_until_exhausted(&job, input, size);
    heap_destroy(&job.heap);
    if (status != PTXOPT_OK) {
        free(job.text.bytes);
        job.text = (Text){0};
    }
    *output = job.text.bytes;
    if (output_size)
        *output_size = job.text.length;
    return status;
}

void ptxopt_free(char *output) {
    free(output);
}

const char *ptxopt_status_text(ptxopt_status status) {
    switch (status) {
    case PTXOPT_OK:
        return "done";
    case PTXOPT_BAD_INPUT:
        return "bad input";
    case PTXOPT_BAD_OPTION:
        return "bad option";
    case PTXOPT_OUT_OF_MEMORY:
        return "out of memory";
    case PTXOPT_INTERNAL_ERROR:
        return "internal error";
    }
    return "unknown status";
}

const char *ptxopt_version(void) {
    return PTXOPT_VERSION;
}
