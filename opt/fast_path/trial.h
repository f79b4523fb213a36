/* A second version of a kernel, behind one test at its entry.
 *
 * The body is put on trial. A copy is set aside as the fallback; then the passes run on the body
 * alone, and what they need and cannot prove is added to the test. Last the cost model weighs the
 * result, and what does not pay is taken back whole. The test is the same for all threads of a
 * block, so they still meet at barriers and shuffles. Passes that reason about other threads'
 * memory never run in a trial, as they must see both versions. */
#ifndef OPT_FAST_PATH_TRIAL_H
#define OPT_FAST_PATH_TRIAL_H

#include "opt/turn.h"

/* The other passes have settled the function, and do so again afterwards. */
void try_fast_path(Turn *turn);

#endif
