/* Launch files: exact shapes, arguments and buffers. docs/launch-files.md gives the format. */
#ifndef CHECK_LAUNCH_H
#define CHECK_LAUNCH_H

#include "check/operation.h"
#include "ir/ir.h"

typedef enum Fill { FILL_LIST, FILL_RANDOM, FILL_RAMP } Fill;

typedef struct Item {
    uint64_t bits;   /* of a pointer: its offset */
    uint32_t buffer; /* of a pointer: 1 + its buffer's index, or 0 for null */
} Item;

/* `count` elements of one type. */
typedef struct Series {
    Scalar type;
    uint64_t offset, count;
    Fill fill;
    LIST(Item) items; /* a list, which repeats; the two bounds; or a start and a step */
} Series;

typedef struct Contents {
    const char *name; /* NULL for an argument */
    unsigned line;
    uint64_t size;
    LIST(Series) series;
    const uint8_t *bytes; /* in place of the series, for a launch that comes from no file */
} Contents;

typedef LIST(Contents) ContentsList;

typedef struct Launch {
    const char *kernel;
    unsigned line;
    uint32_t grid[3], block[3], dynamic_shared;
    ContentsList buffers, variables, arguments;
} Launch;

typedef LIST(Launch) LaunchList;

typedef struct LaunchError {
    const char *text;
    unsigned line;
} LaunchError;

/* Each returns false, and says why, for a file that is malformed or does not suit the module. */
bool launches_parse(Arena *arena, const char *text, size_t size, LaunchList *launches,
                    LaunchError *error);
bool launch_fits(Arena *arena, const Launch *launch, const Module *module, LaunchError *error);

/* `addresses` has one for each of the launch's buffers. Padding, and all past the end, is zero. */
void contents_read(const Contents *contents, const uint64_t *addresses, uint64_t offset,
                   uint8_t *bytes, size_t size);

const Contents *contents_named(const ContentsList *list, const char *name);

/* The module's variable or function of this name, or NULL. */
const Symbol *symbol_named(const Module *module, const char *name);

#endif
