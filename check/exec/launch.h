/* A launch whose shape, arguments and buffers are all given. */
#ifndef CHECK_EXEC_LAUNCH_H
#define CHECK_EXEC_LAUNCH_H

#include "check/exec/operation.h"
#include "ir/arena.h"

typedef enum SeriesFill { FILL_LIST, FILL_RANDOM, FILL_RAMP } SeriesFill;

typedef struct SeriesItem {
    uint64_t bits;   /* of a pointer: its offset */
    uint32_t buffer; /* of a pointer: 1 + its buffer's index, or 0 for null */
} SeriesItem;

/* `count` elements of one type. */
typedef struct LaunchSeries {
    ExecType type;
    uint64_t offset, count;
    SeriesFill fill;
    LIST(SeriesItem) items; /* a list, which repeats; the two bounds; or a start and a step */
} LaunchSeries;

typedef struct LaunchContents {
    const char *name; /* NULL for an argument */
    unsigned line;
    uint64_t size;
    LIST(LaunchSeries) series;
    const uint8_t *bytes; /* in place of the series, for a launch that comes from no file */
} LaunchContents;

typedef LIST(LaunchContents) ContentsList;

typedef struct KernelLaunch {
    const char *kernel;
    unsigned line;
    uint32_t grid[3], block[3], dynamic_shared;
    ContentsList buffers, variables, arguments;
} KernelLaunch;

typedef LIST(KernelLaunch) LaunchList;

/* `addresses` has one for each of the launch's buffers. Padding, and all past the end, is zero. */
void contents_read(const LaunchContents *contents, const uint64_t *addresses, uint64_t offset,
                   uint8_t *bytes, size_t size);

const LaunchContents *contents_named(const ContentsList *list, const char *name);

#endif
