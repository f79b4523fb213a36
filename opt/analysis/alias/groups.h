/* Which pointers a compiler may have exchanged for each other.
 *
 * Having seen `a == b` or `end - begin`, it reads through whichever is at hand. So under --restrict
 * the pointers that are compared or subtracted are one group, which the promise covers as a whole.
 */
#ifndef OPT_ANALYSIS_ALIAS_GROUPS_H
#define OPT_ANALYSIS_ALIAS_GROUPS_H

#include "opt/analysis/alias/origin_set.h"

void find_groups(Pass *pass, Origins *origins);

/* Whether the instruction is what shows two pointers to be one group under --restrict. The first
 * tells without the origins where it cannot be. */
bool may_join_group(const Pass *pass, const Stmt *stmt);
bool joins_group(Pass *pass, Origins *origins, const Stmt *stmt);

#endif
