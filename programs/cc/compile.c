#include "programs/cc/compile.h"

#include "programs/wrap/locate.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static bool has_crash_report(void) {
    glob_t scripts;
    bool has_one = glob(scratch_file("*.sh"), 0, NULL, &scripts) == 0;
    globfree(&scripts);
    return has_one;
}

int run_compiler(const Compile *compile, Words command, ChildSetup setup) {
    /* What the user's program writes there must stay. */
    if (!compile->runs_program)
        words_push(&setup.variables, format("TMPDIR=%s", scratch_directory()));
    int status = run_command(command, setup);
    /* clang has told the user to attach those files to a bug report. */
    if (status != 0 && compile->compiler == COMPILER_CLANG && has_crash_report())
        scratch_keep();
    return status;
}

const char *real_tool(const Compile *compile, const char *name) {
    const char *path_list = plan_variable(&compile->plan, "PATH");
    return strchr(name, '/') ? name : find_on_path(name, path_list ? path_list : getenv("PATH"));
}
