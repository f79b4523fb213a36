/* The files that a command makes. One that a failed or stopped wrapper left behind would look
 * fresh to make, though it is not what was asked for. */
#ifndef PROGRAMS_WRAP_OUTPUTS_H
#define PROGRAMS_WRAP_OUTPUTS_H

#include "programs/wrap/words.h"

/* Call it before they are written. Devices, pipes and standard output are never removed. */
void outputs_claim(Words paths);

void outputs_remove_all(void);
void outputs_remove_written(void); /* since they were claimed */

bool is_standard_output(const char *path);

/* Whether reading it uses it up, or what is written to it cannot be read back. */
bool is_stream(const char *path);

#endif
