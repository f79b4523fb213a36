/* Finding the real tools, and never a wrapper in their place. */
#ifndef DRIVER_WRAP_LOCATE_H
#define DRIVER_WRAP_LOCATE_H

#include <stdbool.h>

/* Each returns NULL if there is none. */
const char *own_path(void);
const char *find_on_path(const char *name, const char *path_list);

/* Looks at PTXOPT_PTXAS, then PATH, then the toolkit's usual homes. What it returns is noted in
 * the environment: should that be a script or a copy that leads back to a wrapper, the inner one
 * passes it over, and sees from is_inner_wrapper that the PTX was dealt with. */
const char *find_ptxas(void);
bool is_inner_wrapper(void);

#endif
