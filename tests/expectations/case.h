/* A module that carries its own expectations. docs/development.md lists the directives. */
#ifndef TESTS_EXPECTATIONS_CASE_H
#define TESTS_EXPECTATIONS_CASE_H

#include <stddef.h>

enum { MOST_DIRECTIVES = 64 };

typedef enum DirectiveKind { FLAGS, CHECK, KEEP, NEVER, REMARK, UNCHANGED } DirectiveKind;

typedef struct Directive {
    DirectiveKind kind;
    char *value;
} Directive;

typedef struct Case {
    char *text;
    Directive directives[MOST_DIRECTIVES];
    size_t count;
} Case;

/* A malformed case fails the test. */
Case case_read(const char *path);
void case_release(Case *test);

/* From malloc: `first`, then the case's own flags. */
char *case_flags(const Case *test, const char *first);

/* From malloc: a line for each expectation that this output and these remarks do not meet. */
char *case_unmet(const Case *test, const char *output, const char *remarks);

#endif
