/* Compiler caches, whose keys know nothing of ptxopt: left alone, they would serve code that was
 * made under other promises. */
#ifndef PROGRAMS_WRAP_CACHES_H
#define PROGRAMS_WRAP_CACHES_H

#include "programs/wrap/settings.h"

/* If `command` starts with ccache, or with a link to it, runs it with ptxopt's flags and version in
 * the key, and ends. ccache then starts ptxopt-cc again for each miss. */
void run_through_ccache(WrapperSettings *settings, Words command);

/* Whether a ccache that was given no such key started this process. */
bool is_child_of_blind_ccache(void);

/* Where such a ccache is further up, a warning is all that can be done. */
void warn_of_blind_ccache(WrapperSettings *settings);

/* Ends without the outputs, on which ccache stores nothing and runs the command again, uncached. */
_Noreturn void escape_from_ccache(WrapperSettings *settings);

/* `command` without a leading cache that cannot be given a key: sccache, which compiles in a server
 * and may run nvcc's steps itself, or a ccache below another. */
Words without_useless_cache(Words command);

/* sccache, put before ptxopt-cc, takes it for a compiler and has it preprocess a file. Returns only
 * if `arguments` are not that. */
void answer_sccache(Words arguments);

/* For a cache that a script around the compiler may start. */
void defeat_hidden_caches(Words *variables);

/* Runs `ptxas --version`, which Triton keys its cache on, and adds ptxopt's version and flags. */
_Noreturn void answer_version(const WrapperSettings *settings, Words command);

#endif
