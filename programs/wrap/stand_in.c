#include "programs/wrap/stand_in.h"

#include "programs/shared/input.h"
#include "programs/shared/output.h"
#include "programs/wrap/arguments.h"
#include "programs/wrap/caches.h"
#include "programs/wrap/job_run.h"
#include "programs/wrap/locate.h"
#include "programs/wrap/marks.h"
#include "programs/wrap/outputs.h"
#include "programs/wrap/process.h"
#include "programs/wrap/rewrite.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Under ptxopt-cc, each ptxas step appends its choices to a record named for the PTX's hash.
 * Several may share one PTX file and run at once; fatbinary's step comes after them all. */
static const char *record_of(const char *ptx_path) {
    const char *launch = getenv(LAUNCH_VARIABLE);
    const char *text = launch ? read_text(ptx_path) : NULL;
    if (!text)
        return NULL;
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return format("%s/choices-%016" PRIx64, launch, hash);
}

static void record_choices(const char *ptx_path, Words choices) {
    const char *record = record_of(ptx_path);
    int descriptor = record ? open(record, O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR) : -1;
    if (descriptor < 0)
        return;
    const char *text = join_quoted(choices);
    if (write_all(descriptor, text, strlen(text)) != 0)
        unlink(record);
    close(descriptor);
}

/* A compiler's temporary file is gone when the user reads of it; only its stem means anything. */
static const char *name_for_messages(const char *path) {
    const char *launch = getenv(LAUNCH_VARIABLE);
    if (same_text(path, "-"))
        return "<stdin>";
    if (!launch || !after_prefix(path, launch))
        return path;
    const char *name = base_name(path);
    const char *serial = after_prefix(name, "tmpxft_") ? strchr(name, '-') : NULL;
    return serial && strchr(serial, '_') ? strchr(serial, '_') + 1 : name;
}

static void require_scratch(WrapperSettings *settings, Words command) {
    if (!scratch_create())
        give_up(settings, command,
                format("cannot make a temporary directory: %s", strerror(errno)));
}

/* A pipe can be read only once, and the fallback needs the original again. */
static const char *save_stream(WrapperSettings *settings, Words command, const char *path) {
    InputFile input;
    if (input_read(path, &input) != 0)
        become(command);
    int error = output_write(scratch_file("input.ptx"), input.bytes, input.size);
    input_release(&input);
    if (error) {
        print_diagnostic(&settings->printer, PTXOPT_ERROR, "cannot save the piped input: %s",
                         strerror(error));
        leave(exit_status(EXIT_FAILURE));
    }
    return scratch_file("input.ptx");
}

void stand_in_for_ptxas(WrapperSettings *settings, Words arguments) {
    bool is_inner = is_inner_wrapper();
    const char *real = find_ptxas(getenv("PTXOPT_PTXAS"));
    if (!real) {
        print_diagnostic(&settings->printer, PTXOPT_ERROR,
                         "cannot find the real ptxas: put it on PATH, or name it in PTXOPT_PTXAS");
        leave(exit_status(EXIT_FAILURE));
    }
    Words command = with_flags_at(arguments, 0, words_of(real));
    PtxasJob job = {.settings = settings, .ptxas = ptxas_command_parse(command)};
    if (!is_inner && job.ptxas.asks_version)
        answer_version(settings, command);
    if (is_inner || !ptxas_makes_code(&job.ptxas))
        become(command);
    outputs_claim(words_of(job.ptxas.output));
    if (settings->environment_error)
        give_up(settings, command, settings->environment_error);
    if (job.ptxas.inputs.count != 1 || job.ptxas.has_text_input)
        give_up(settings, command, "only a ptxas command with one input file can be optimized");

    job.input = job.ptxas.inputs.items[0];
    job.name = name_for_messages(job.input);
    bool is_piped = is_stream(job.input);
    if (job.ptxas.is_debug) {
        refuse_unchecked(settings, "a debug compile (-g)");
        if (!is_piped)
            record_choices(job.input, split_quoted(keep_original_flag));
        become(command);
    }
    require_scratch(settings, command);
    if (!getenv(LAUNCH_VARIABLE))
        warn_of_blind_ccache(settings);
    if (is_piped)
        job.input = save_stream(settings, command, job.input);
    else
        job.as_given = command;
    int status = job_run(&job);
    record_choices(job.input, job.choices);
    leave(status);
}

/* The path in `--image3=kind=ptx,sm=90,file=PATH` or the older `--image=profile=compute_90,...`. */
static const char *embedded_ptx_in(const char *argument) {
    const char *file = strstr(argument, ",file=");
    bool is_ptx = after_prefix(argument, "--image3=kind=ptx,") ||
                  after_prefix(argument, "--image=profile=compute_");
    return is_ptx && file ? file + strlen(",file=") : NULL;
}

static const char *optimize_embedded(WrapperSettings *settings, const char *path,
                                     const char *ptxas) {
    PtxasJob job = {.settings = settings, .input = path, .name = name_for_messages(path)};
    const char *record = record_of(path);
    const char *choices = record ? read_text(record) : NULL;
    if (choices) {
        Words flags = split_quoted(choices);
        return words_have(flags, keep_original_flag)
                   ? path
                   : rewrite_file(settings, path, job.name, flags).path;
    }
    int status = job_check(&job, ptxas, split_quoted(getenv(OPTIONS_VARIABLE)));
    if (status != 0)
        leave(status);
    return job.ptx;
}

/* Embeds the optimized PTX, with the same choices that were made when it was assembled. */
static _Noreturn void stand_in_for_fatbinary(WrapperSettings *settings, Words arguments) {
    const char *real = getenv(FATBINARY_VARIABLE);
    if (!real) {
        print_diagnostic(&settings->printer, PTXOPT_ERROR, "cannot find the real fatbinary");
        leave(exit_status(EXIT_FAILURE));
    }
    Words command = with_flags_at(arguments, 0, words_of(real));
    require_scratch(settings, command);
    const char *ptxas = find_ptxas(getenv("PTXOPT_PTXAS"));
    for (size_t i = 1; i < command.count; i++) {
        const char *argument = command.items[i];
        const char *path = embedded_ptx_in(argument);
        const char *optimized = path ? optimize_embedded(settings, path, ptxas) : NULL;
        const char *kept = scratch_file(format("embedded-%zu.ptx", i));
        if (optimized != path && rename(optimized, kept) == 0)
            command.items[i] = format("%.*s%s", (int)(path - argument), argument, kept);
    }
    leave(run_command(command, (ChildSetup){0}));
}

void serve_compiler_step(WrapperSettings *settings, char *const *argv) {
    if (!getenv(LAUNCH_VARIABLE))
        return;
    if (same_text(base_name(argv[0]), "ptxas")) {
        leave_mark(MARK_PTXAS_RAN);
        stand_in_for_ptxas(settings, words_from(argv + 1));
    }
    if (same_text(base_name(argv[0]), "fatbinary")) {
        leave_mark(MARK_FATBINARY_RAN);
        stand_in_for_fatbinary(settings, words_from(argv + 1));
    }
}
