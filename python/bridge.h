/* What the Python package calls besides ptxopt.h.
 *
 * The listener and the demangler are written in C, because ctypes drops an exception that is
 * raised in a callback, such as the one for Ctrl-C, and returns rubbish in place of its result. */
#ifndef PYTHON_BRIDGE_H
#define PYTHON_BRIDGE_H

#include "include/ptxopt.h"

/* ptxopt_optimize. `*messages` gets a line of JSON for each message: an array of the object that
 * --remarks=json prints and the text of the input's line. Both pointers must start as NULL, and go
 * to ptxopt_free whatever the status. */
PTXOPT_API ptxopt_status ptxopt_python_run(ptxopt_options *options, const char *input, size_t size,
                                           char **output, size_t *output_size, char **messages);

/* A string for ptxopt_free, or NULL if `name` is not mangled. */
PTXOPT_API char *ptxopt_python_demangle(const char *name);

#endif
