/* Any bytes through the lexer, the parser and the emitter. */
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const flags[] = {"-O0", "--reprint", NULL};
    optimize_or_refuse(data, size, flags);
    return 0;
}
