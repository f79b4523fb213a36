#include "programs/wrap/marks.h"

#include "programs/shared/output.h"
#include "programs/wrap/process.h"

#include <stdlib.h>
#include <unistd.h>

void leave_mark(StepMark mark) {
    const char *directory = getenv(LAUNCH_VARIABLE);
    if (directory)
        output_write(format("%s/mark-%d", directory, mark), "", 0);
}

bool has_mark(StepMark mark) {
    return access(scratch_file(format("mark-%d", mark)), F_OK) == 0;
}
