#include "programs/cc/options.h"

#include "programs/wrap/settings.h"

const ProgramUsage cc_usage = {
    .program = "ptxopt-cc",
    .opening = "Usage: ptxopt-cc [options] COMPILER ARGS...\n"
               "Runs nvcc or clang so that its SASS and its embedded PTX are optimized:\n"
               "\n"
               "  cmake -DCMAKE_CUDA_COMPILER_LAUNCHER=ptxopt-cc ...\n"
               "\n"
               "Options are read from PTXOPT_FLAGS first. If ptxopt fails or ptxas refuses its\n"
               "output, the original PTX is used, with a warning.\n",
    .own = wrapper_options,
    .groups = TAKES_ALL,
};
