/* A zone is the accesses that add offsets to one base, and the bytes that they can reach. */
#ifndef OPT_OVERLAP_ZONES_H
#define OPT_OVERLAP_ZONES_H

#include "opt/overlap/evaluation.h"

typedef struct Zoning Zoning;

/* Of the survey's loop, or of the whole launch. NULL if something that writes has no bounds. */
Zoning *find_zones(Survey *survey);

/* Builds the test that written zones are apart from the others, and tells the passes on memory.
 * False if it would tell them nothing; it may have added statements even so. */
bool test_zones(const Zoning *zoning, Evaluator *evaluator);

#endif
