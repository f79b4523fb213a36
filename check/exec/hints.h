/* What a run leaves behind to suggest other trials. */
#ifndef CHECK_EXEC_HINTS_H
#define CHECK_EXEC_HINTS_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_HINTS = 12, MAX_TOUCHES = 8 };

/* A comparison of something that came from a field. */
typedef struct ComparisonHint {
    uint32_t field;
    bool held;
    bool was_greater; /* the field's side was */
} ComparisonHint;

/* An access to a buffer, through a pointer that came from a field. */
typedef struct BufferTouch {
    uint32_t field;
    uint64_t address;
} BufferTouch;

/* A fair sample of a thread's loads, or of its stores. */
typedef struct TouchSample {
    BufferTouch sample[MAX_TOUCHES];
    uint32_t count;
} TouchSample;

enum { SPAN_FIRST, SPAN_LAST, SPAN_LOWEST, SPAN_HIGHEST, SPAN_ADDRESSES };

/* What one instruction reached in a whole launch, through the first pointer that it used. */
typedef struct AccessSpan {
    uint32_t field; /* 0 if it reached no buffer */
    uint8_t size;
    bool writes;
    uint64_t pointer; /* the field's value */
    uint64_t addresses[SPAN_ADDRESSES];
} AccessSpan;

/* What a thread did, as far as it suggests other trials. */
typedef struct ThreadHints {
    uint32_t block[3], thread;
    ComparisonHint ring[MAX_HINTS]; /* its last comparisons; one of them may have ended it early */
    uint32_t count;
    TouchSample loads, stores;
} ThreadHints;

#endif
