/* What the libFuzzer targets share. ./dev libfuzzer builds and runs them. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Runs the library with these flags, which end in NULL. Aborts unless it either refuses the input
 * with an error or gives output that it accepts in turn. */
void optimize_or_refuse(const uint8_t *data, size_t size, const char *const *flags);

#endif
