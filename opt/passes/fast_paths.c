/* fast-paths runs other passes, so the pipeline itself starts it; see opt/fast_path/trial.h. */
#include "opt/pass.h"

const PassInfo fast_paths_pass = {
    {"fast-paths", "a faster version of a kernel, behind a test at its entry", .with_o3 = true}};
