#include "programs/wrap/rewrite.h"

#include "programs/shared/flags.h"
#include "programs/shared/input.h"
#include "programs/shared/output.h"
#include "programs/wrap/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Far above what the largest input takes: only an endless loop gets here. */
enum { CPU_SECONDS = 300 };

typedef struct Outputs {
    const char *ptx, *messages, *failure;
} Outputs;

typedef struct Listener {
    Printer printer;
    ptxopt_listener *receive;
    const char *first_error;
} Listener;

/* An error is held back: the build goes on, and a line with `error:` would tell tools otherwise. */
static void receive(const ptxopt_message *message, void *context) {
    Listener *listener = context;
    if (message->kind != PTXOPT_ERROR)
        print_message(message, &listener->printer);
    else if (!listener->first_error)
        listener->first_error = message->at.line
                                    ? format("line %u: %s", message->at.line, message->text)
                                    : format("%s", message->text);
}

static void list_rewrite(const ptxopt_message *message, void *context) {
    const Listener *listener = context;
    if (message->kind == PTXOPT_APPLIED && message->pass && message->function)
        fprintf(listener->printer.stream, "<%s %s>", message->pass, message->function);
}

/* Returns NULL, or what went wrong. Only a child runs this, and it ends at once, freeing all. */
static const char *optimize(Listener *listener, Words flags, const char *from, const char *to) {
    ptxopt_options *options = flags_create_options(&listener->printer);
    if (!options)
        return strerror(ENOMEM);
    ptxopt_options_set_listener(options, listener->receive, listener);
    for (size_t i = 0; i < flags.count; i++) {
        const char *refusal =
            flags_apply(options, &listener->printer, &wrapper_arena, flags.items[i]);
        if (refusal)
            return refusal;
    }
    InputFile input;
    int error = input_read(from, &input);
    if (error)
        return input_error_text(error);
    char *output = NULL;
    size_t size = 0;
    ptxopt_status status =
        ptxopt_optimize(options, input.bytes, input_size_with_nul(&input), &output, &size);
    if (status != PTXOPT_OK)
        return listener->first_error ? listener->first_error : ptxopt_status_text(status);
    if (size != input.size || memcmp(output, input.bytes, size) != 0)
        error = output_write(to, output, size);
    return error ? strerror(error) : NULL;
}

static _Noreturn void run_child(Listener listener, Words flags, const char *path, Outputs outputs) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
    listener.printer.stream = fopen(outputs.messages, "w");
    if (!listener.printer.stream)
        _exit(EXIT_FAILURE);
    const char *failure = optimize(&listener, flags, path, outputs.ptx);
    printer_finish(&listener.printer);
    if (failure)
        output_write(outputs.failure, failure, strlen(failure));
    _exit(failure ? EXIT_FAILURE : EXIT_SUCCESS);
}

static RewrittenFile rewrite_for(ptxopt_listener *receiver, const WrapperSettings *settings,
                                 const char *path, const char *name, Words more_flags,
                                 const char *result) {
    Outputs outputs = {scratch_file(result), scratch_file("messages"), scratch_file("failure")};
    Words flags = {0};
    words_extend(&flags, settings->optimizer_flags);
    words_extend(&flags, more_flags);
    Listener listener = {settings->printer, receiver};
    listener.printer.file = name;
    unlink(outputs.ptx);
    unlink(outputs.failure);

    pid_t child = start_child();
    if (child == 0)
        run_child(listener, flags, path, outputs);
    int status = wait_for_child(child);
    if (status != 0) {
        const char *reason = read_text(outputs.failure);
        return (RewrittenFile){.path = path,
                               .messages = "",
                               .failure = format("cannot optimize '%s': %s", name,
                                                 reason ? reason : describe_status(status))};
    }
    const char *messages = read_text(outputs.messages);
    return (RewrittenFile){.path = access(outputs.ptx, F_OK) == 0 ? outputs.ptx : path,
                           .messages = messages ? messages : ""};
}

RewrittenFile rewrite_file(const WrapperSettings *settings, const char *path, const char *name,
                           Words more_flags) {
    return rewrite_for(receive, settings, path, name, more_flags, "optimized.ptx");
}

const char *rewrite_aside(const WrapperSettings *settings, const char *path, Words more_flags) {
    return rewrite_for(receive, settings, path, path, more_flags, "aside.ptx").path;
}

const char *list_rewrites(const WrapperSettings *settings, const char *path, Words more_flags) {
    Words flags = words_copy(more_flags);
    words_push(&flags, "--remarks=text");
    return rewrite_for(list_rewrite, settings, path, path, flags, "aside.ptx").messages;
}

size_t count_rewrites(const char *list, const char *pass, const char *function) {
    const char *entry =
        format("%s%s>", pass ? format("<%s", pass) : "", function ? format(" %s", function) : "");
    size_t count = 0;
    for (; (list = strstr(list, entry)); list++)
        count++;
    return count;
}

Words rewritten_functions(const char *list, const char *pass) {
    Words fields = split_at(list, "< >");
    Words functions = {0};
    for (size_t i = 0; i + 1 < fields.count; i += 2) {
        const char *function = fields.items[i + 1];
        bool repeats = functions.count && same_text(functions.items[functions.count - 1], function);
        if (!repeats && (!pass || same_text(fields.items[i], pass)))
            words_push(&functions, function);
    }
    return functions;
}
