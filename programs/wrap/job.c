#include "programs/wrap/job.h"

const char keep_original_flag[] = "--max-rewrites=0";
