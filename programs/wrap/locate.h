/* Finding the real tools, and never a wrapper in their place. */
#ifndef PROGRAMS_WRAP_LOCATE_H
#define PROGRAMS_WRAP_LOCATE_H

#include <stdbool.h>

/* Each returns NULL if there is none. The second takes a name as a shell does. */
const char *find_on_path(const char *name, const char *path_list);
const char *find_program(const char *name);

/* Makes it in the scratch directory. Returns its path, or NULL with errno set. */
const char *link_to_self(const char *name);

bool is_same_file(const char *one, const char *other);

/* Looks at `named`, which may be NULL, then PATH, then the toolkit's usual homes. What it returns
 * is noted in the environment: should that be a script or a copy that leads back to a wrapper, the
 * inner one passes it over, and sees from is_inner_wrapper that the PTX was dealt with. */
const char *find_ptxas(const char *named);
bool is_inner_wrapper(void);

#endif
