/* libptxopt: PTX in, better PTX out.
 *
 * The library has no global state, never exits and never prints. Any number of threads may call
 * ptxopt_optimize at once, with the same options or their own, while no thread changes them. */
#ifndef PTXOPT_H
#define PTXOPT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define PTXOPT_API __attribute__((visibility("default")))
#else
#define PTXOPT_API
#endif

typedef enum ptxopt_status {
    PTXOPT_OK = 0,
    PTXOPT_BAD_INPUT = 1, /* not PTX, or past a limit; an error message says why */
    PTXOPT_BAD_OPTION = 2,
    PTXOPT_OUT_OF_MEMORY = 3,
    PTXOPT_INTERNAL_ERROR = 4 /* a fault in ptxopt, such as one that --verify-each found */
} ptxopt_status;

/* Later releases may add kinds; ignore those that you do not know. */
typedef enum ptxopt_message_kind {
    PTXOPT_ERROR = 0,
    PTXOPT_WARNING = 1,
    PTXOPT_APPLIED = 2,   /* --remarks: a rewrite was made */
    PTXOPT_MISSED = 3,    /* --remarks: a rewrite was blocked */
    PTXOPT_STATISTIC = 4, /* --stats: one for each pass that ran */
    PTXOPT_DUMP = 5       /* --print-ssa: the listing of one function, in `text` */
} ptxopt_message_kind;

typedef struct ptxopt_location {
    unsigned line, column;   /* in the PTX input, from 1; 0 when there is no place */
    const char *source_file; /* from `.loc` and `.file`; NULL when the PTX has none */
    unsigned source_line, source_column;
} ptxopt_location;

/* Valid only during the callback. Later releases may add fields at the end. */
typedef struct ptxopt_message {
    ptxopt_message_kind kind;
    const char *text;
    const char *pass;     /* NULL unless a pass speaks */
    const char *function; /* as the PTX spells it; NULL outside a function */
    ptxopt_location at;
    ptxopt_location cause; /* PTXOPT_MISSED: the statement that blocked the rewrite, if one did */
    const char *line_text; /* PTXOPT_ERROR: the input line that holds `at`; not NUL-terminated */
    size_t line_length;
    size_t applied, missed; /* PTXOPT_STATISTIC: rewrites made and blocked */
} ptxopt_message;

typedef void ptxopt_listener(const ptxopt_message *message, void *context);

/* Returns a string from malloc, which the library frees, or NULL if `name` is not mangled. */
typedef char *ptxopt_demangler(const char *name, void *context);

typedef struct ptxopt_options ptxopt_options;

/* The default pipeline with no promises, or NULL when out of memory. */
PTXOPT_API ptxopt_options *ptxopt_options_create(void);
PTXOPT_API void ptxopt_options_destroy(ptxopt_options *options);

/* Applies one flag as ptxopt(1) spells it, such as "--restrict" or "--disable=dce".
 * After PTXOPT_BAD_OPTION the options are unchanged and ptxopt_options_error says why. */
PTXOPT_API ptxopt_status ptxopt_options_set(ptxopt_options *options, const char *flag);
PTXOPT_API const char *ptxopt_options_error(const ptxopt_options *options);

/* The listener is called on the thread that called ptxopt_optimize. */
PTXOPT_API void ptxopt_options_set_listener(ptxopt_options *options, ptxopt_listener *listener,
                                            void *context);

/* With a demangler, the globs of --restrict and --skip match demangled names too. */
PTXOPT_API void ptxopt_options_set_demangler(ptxopt_options *options, ptxopt_demangler *demangler,
                                             void *context);

/* Optimizes `size` bytes of PTX; `options` may be NULL for the defaults. Counting a final NUL in
 * `size` saves a copy. On success `*output` is NUL-terminated, `*output_size` (which may be NULL)
 * leaves the NUL out, and the caller passes `*output` to ptxopt_free. Otherwise it is NULL. */
PTXOPT_API ptxopt_status ptxopt_optimize(const ptxopt_options *options, const char *input,
                                         size_t size, char **output, size_t *output_size);
PTXOPT_API void ptxopt_free(char *output);

typedef struct ptxopt_pass_info {
    const char *name;
    const char *summary;
    int by_default; /* nonzero if it runs without --passes */
} ptxopt_pass_info;

/* The passes in pipeline order, from index 0; NULL past the last. */
PTXOPT_API const ptxopt_pass_info *ptxopt_pass(size_t index);

PTXOPT_API const char *ptxopt_status_text(ptxopt_status status);
PTXOPT_API const char *ptxopt_version(void);

#ifdef __cplusplus
}
#endif

#endif
