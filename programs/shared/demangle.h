/* C++ names, made readable. */
#ifndef PROGRAMS_SHARED_DEMANGLE_H
#define PROGRAMS_SHARED_DEMANGLE_H

/* A ptxopt_demangler; `context` is unused. Returns a string from malloc, or NULL if `name` is not
 * mangled or the system has no C++ runtime. */
char *demangle(const char *name, void *context);

#endif
