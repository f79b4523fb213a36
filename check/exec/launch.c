#include "check/exec/launch.h"

#include "check/exec/floats.h"
#include "check/exec/value.h"

#include <string.h>

const LaunchContents *contents_named(const ContentsList *list, const char *name) {
    for (uint32_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i];
    return NULL;
}

static uint64_t element(const LaunchSeries *series, uint64_t index, uint64_t seed,
                        const uint64_t *addresses) {
    const SeriesItem *items = series->items.items;
    if (series->fill == FILL_LIST) {
        SeriesItem item = items[index % series->items.count];
        return item.bits + (item.buffer ? addresses[item.buffer - 1] : 0);
    }
    uint64_t hash = mix(seed, index);
    if (series->type.kind == LANE_FLOAT) {
        FloatFormat format = series->type.format;
        double a = float_decode(items[0].bits, format);
        double b = float_decode(items[1].bits, format);
        double number = series->fill == FILL_RAMP ? a + b * (double)index
                                                  : a + (b - a) * 0x1p-53 * (double)(hash >> 11);
        return float_encode(number, format, ROUND_NEAREST);
    }
    if (series->fill == FILL_RAMP)
        return items[0].bits + items[1].bits * index;
    uint64_t choices = items[1].bits - items[0].bits + 1;
    return items[0].bits + (choices ? hash % choices : hash);
}

void contents_read(const LaunchContents *contents, const uint64_t *addresses, uint64_t offset,
                   uint8_t *bytes, size_t size) {
    memset(bytes, 0, size);
    if (contents->bytes && offset < contents->size)
        memcpy(bytes, contents->bytes + offset,
               size < contents->size - offset ? size : contents->size - offset);
    for (uint32_t i = 0; i < contents->series.count; i++) {
        const LaunchSeries *series = &contents->series.items[i];
        uint64_t seed = mix(contents->line, i);
        unsigned width = series->type.bits / 8U;
        uint64_t index = offset > series->offset ? (offset - series->offset) / width : 0;
        for (; index < series->count && series->offset + index * width < offset + size; index++) {
            uint64_t bits = element(series, index, seed, addresses);
            uint64_t at = series->offset + index * width - offset;
            for (unsigned byte = 0; byte < width; byte++)
                if (at + byte < size)
                    bytes[at + byte] = (uint8_t)(bits >> 8 * byte);
        }
    }
}
