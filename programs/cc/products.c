#include "programs/cc/products.h"

#include "programs/shared/output.h"
#include "programs/wrap/job_run.h"
#include "programs/wrap/locate.h"
#include "programs/wrap/outputs.h"
#include "programs/wrap/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The compiler's own, though no step names it. NULL if there is none. */
static const char *ptxas_of(const Compile *compile) {
    Words arguments = arguments_of(compile->compiler, compile->command).words;
    const char *toolkit = words_prefixed(arguments, "--cuda-path=");
    const char *path = words_prefixed(arguments, "--ptxas-path=");
    if (compile->compiler == COMPILER_NVCC)
        path = real_tool(compile, "ptxas");
    else if (!path && !getenv("PTXOPT_PTXAS"))
        path = find_on_path("bin/ptxas", toolkit);
    return find_ptxas(path ? path : getenv("PTXOPT_PTXAS"));
}

/* The compiler is sent to a file in place of a pipe or a device. */
static Words writing_to(const Compile *compile, const char *file) {
    size_t offset = 0;
    size_t position = find_output(compile->command, &offset);
    if (!position)
        give_up(compile->settings, compile->command,
                "cannot read back PTX that an option file sends to a pipe or a device");
    Words command = words_copy(compile->command);
    command.items[position] = format("%.*s%s", (int)offset, command.items[position], file);
    return command;
}

/* Until its replacement is ready no file is in place, whatever ends this process. */
static Words set_aside(const Compile *compile, Words products) {
    Words originals = {0};
    for (size_t i = 0; i < products.count; i++) {
        words_push(&originals, scratch_file(format("product-%zu.ptx", i)));
        int error = copy_file(products.items[i], originals.items[i]);
        if (!error)
            continue;
        const char *reason = format("cannot copy '%s': %s", products.items[i], strerror(error));
        if (tolerate(compile->settings, reason))
            leave(0);
        outputs_remove_all();
        leave(exit_status(EXIT_FAILURE));
    }
    for (size_t i = 0; i < products.count; i++)
        remove_regular_file(products.items[i]);
    return originals;
}

static int optimize_product(const Compile *compile, const char *from, const char *to,
                            const char *ptxas) {
    PtxasJob job = {
        .settings = compile->settings, .input = from, .name = same_text(to, "-") ? "<stdout>" : to};
    int status = job_check(&job, ptxas, compile->plan.ptxas_options);
    int error = status == 0 ? copy_file(job.ptx, to) : 0;
    if (!error)
        return status;
    const char *reason = format("cannot write '%s': %s", job.name, strerror(error));
    if (!is_stream(to) && !compile->plan.reads_stream)
        give_up(compile->settings, compile->command, reason);
    raise_objection(compile->settings, reason);
    return exit_status(EXIT_FAILURE);
}

int run_and_optimize_products(const Compile *compile) {
    Words products = compile->plan.ptx_files;
    Words command = compile->command;
    ChildSetup setup = {0};
    const char *captured = is_stream(products.items[0]) ? scratch_file("captured.ptx") : NULL;
    if (is_standard_output(products.items[0])) {
        products = words_of("-");
        setup.output = captured;
    } else if (captured) {
        command = writing_to(compile, captured);
    }

    int status = run_compiler(compile, command, setup);
    if (status != 0) {
        outputs_remove_written();
        return status;
    }
    Words originals = captured ? words_of(captured) : set_aside(compile, products);
    const char *ptxas = ptxas_of(compile);
    for (size_t i = 0; status == 0 && i < originals.count; i++)
        status = optimize_product(compile, originals.items[i], products.items[i], ptxas);
    if (status != 0)
        outputs_remove_all();
    return status;
}
