/* Nearly valid PTX through every pass, with the verifier on. */
#include "tests/fuzz/target.h"

#include <ptxopt.h>
#include <stdio.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

enum { LONGEST_PIECE = 256, SEARCHES = 64 };

typedef struct Piece {
    size_t begin, length;
} Piece;

static size_t draw(uint64_t *state, size_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % limit;
}

/* The text around a random byte, from one of the delimiters to the next. */
static Piece draw_piece(uint64_t *state, const uint8_t *data, size_t size, const char *delimiters) {
    size_t begin = draw(state, size);
    size_t end = begin;
    while (begin && !strchr(delimiters, data[begin - 1]))
        begin--;
    while (end < size && !strchr(delimiters, data[end]))
        end++;
    return (Piece){begin, end - begin};
}

static size_t overwrite(uint8_t *data, size_t size, size_t capacity, Piece to, Piece from) {
    uint8_t held[LONGEST_PIECE];
    if (from.length > sizeof held || size - to.length + from.length > capacity)
        return size;
    memcpy(held, data + from.begin, from.length);
    memmove(data + to.begin + from.length, data + to.begin + to.length,
            size - to.begin - to.length);
    memcpy(data + to.begin, held, from.length);
    return size - to.length + from.length;
}

/* Most changes of single bytes end in the parser. Whole lines, operands and modifiers get past it.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    static const char *const delimiters[] = {"\n", " \t\n,;", " \t\n,;.[]{}+|!@"};
    uint64_t state = seed;
    if (!size || draw(&state, 4) == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    size_t unit = draw(&state, 3);
    Piece to = draw_piece(&state, data, size, delimiters[unit]);
    Piece from = draw_piece(&state, data, size, delimiters[unit]);
    if (unit == 0 && draw(&state, 2))
        *(draw(&state, 2) ? &to.length : &from.length) = 0;
    /* Mostly a register for a register, and a label for a label. */
    for (int i = unit && draw(&state, 2) ? SEARCHES : 0; i && data[from.begin] != data[to.begin];
         i--)
        from = draw_piece(&state, data, size, delimiters[unit]);
    return overwrite(data, size, capacity, to, from);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char passes[512] = "--passes";
    for (size_t i = 0, length = strlen(passes); ptxopt_pass(i); i++, length = strlen(passes))
        snprintf(passes + length, sizeof passes - length, "%c%s", i ? ',' : '=',
                 ptxopt_pass(i)->name);
    const char *const flag_sets[][7] = {
        {"--verify-each", "--remarks", "--print-ssa"},
        {"--verify-each", "--restrict", passes},
        {"--verify-each", "--restrict", "--remarks", "--divergent-index=global",
         "--assume=global-pointers,no-index-wrap,frame-objects"},
    };
    optimize_or_refuse(data, size, flag_sets[size % 3]);
    return 0;
}
