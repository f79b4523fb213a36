#include "check/trials/launch_file.h"

#include "check/exec/address.h"
#include "check/exec/decode.h"
#include "check/exec/floats.h"
#include "check/exec/symbols.h"
#include "check/exec/value.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, MAX_BUFFERS = 100, MAX_THREADS = 1024 };
#define MAX_CONTENTS ((uint64_t)1 << 36)

typedef struct Reader {
    Arena *arena;
    LaunchError *error;
    LaunchList *launches;
    KernelLaunch common; /* what comes before the first `kernel` */
    KernelLaunch *launch;
    char *rest;       /* of the line */
    const char *word; /* empty at its end */
    bool has_version;
} Reader;

static bool refuse(Reader *reader, const char *expected) {
    reader->error->text =
        reader->word[0]
            ? arena_format(reader->arena, "expected %s, found '%.80s'", expected, reader->word)
            : arena_format(reader->arena, "expected %s before the end of the line", expected);
    return false;
}

static void advance(Reader *reader) {
    static const char blanks[] = " \t\r";
    char *word = reader->rest + strspn(reader->rest, blanks);
    char *end = word + strcspn(word, blanks);
    reader->rest = *end ? end + 1 : end;
    *end = '\0';
    reader->word = word;
}

static bool accept(Reader *reader, const char *word) {
    bool found = strcmp(reader->word, word) == 0;
    if (found)
        advance(reader);
    return found;
}

/* Decimal or 0x, up to `terminator`. */
static bool parse_digits(const char *text, char terminator, uint64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    return text[0] >= '0' && text[0] <= '9' && errno == 0 && *end == terminator &&
           (!terminator || !end[1]);
}

static bool read_count(Reader *reader, uint32_t least, uint32_t greatest, uint32_t *count) {
    uint64_t number = 0;
    if (!parse_digits(reader->word, '\0', &number) || number < least || number > greatest)
        return refuse(reader,
                      arena_format(reader->arena, "a number from %u to %u", least, greatest));
    *count = (uint32_t)number;
    advance(reader);
    return true;
}

static bool read_shape(Reader *reader, uint32_t *shape, const uint32_t *limits) {
    for (unsigned i = 0; i < 3 && (i == 0 || reader->word[0]); i++)
        if (!read_count(reader, 1, limits[i], &shape[i]))
            return false;
    return true;
}

static bool parse_pointer(const Reader *reader, const char *word, SeriesItem *item) {
    size_t length = strcspn(word, "+");
    const ContentsList *buffers = &reader->launch->buffers;
    const LaunchContents *buffer =
        contents_named(buffers, arena_string(reader->arena, word, length));
    if (!buffer)
        return strcmp(word, "null") == 0;
    item->buffer = 1 + (uint32_t)(buffer - buffers->items);
    return !word[length] ||
           (parse_digits(word + length + 1, '\0', &item->bits) && item->bits <= buffer->size);
}

static bool parse_number(const char *word, ExecType type, SeriesItem *item) {
    if (type.kind == LANE_FLOAT) {
        char *end = NULL;
        item->bits = float_encode(strtod(word, &end), type.format, ROUND_NEAREST);
        return word[0] && !*end;
    }
    bool negative = word[0] == '-';
    if (!parse_digits(word + negative, '\0', &item->bits) || (negative && !has_sign(type)) ||
        item->bits > low_ones(type.bits - has_sign(type)) + negative)
        return false;
    item->bits = negative ? -item->bits : item->bits;
    return true;
}

/* LANE_NONE is left for a pointer. */
static bool parse_type(const char *word, LaunchSeries *series) {
    size_t length = strcspn(word, "[");
    bool is_pointer = length == 3 && strncmp(word, "ptr", 3) == 0;
    series->type = is_pointer ? (ExecType){.bits = 64, .lanes = 1} : exec_type_named(word, length);
    return series->type.bits >= 8 && series->type.bits <= 64 && series->type.lanes == 1;
}

static bool read_items(Reader *reader, LaunchSeries *series) {
    bool is_pointer = series->type.kind == LANE_NONE;
    if (!is_pointer && accept(reader, "random"))
        series->fill = FILL_RANDOM;
    else if (!is_pointer && accept(reader, "ramp"))
        series->fill = FILL_RAMP;
    uint32_t least = series->fill == FILL_LIST ? 1 : 2;
    uint64_t most = series->fill == FILL_LIST ? series->count : 2;
    while (series->items.count < most) {
        SeriesItem item = {0};
        LaunchSeries next;
        if (series->items.count >= least && (!reader->word[0] || parse_type(reader->word, &next)))
            break;
        if (is_pointer ? !parse_pointer(reader, reader->word, &item)
                       : !parse_number(reader->word, series->type, &item))
            return refuse(reader, is_pointer ? "null or a place in an earlier buffer"
                                             : "a value of that type");
        PUSH(reader->arena, series->items, item);
        advance(reader);
    }
    return true;
}

static bool read_contents(Reader *reader, ContentsList *list, bool is_named) {
    LaunchContents contents = {.line = reader->error->line};
    LaunchSeries series = {0};
    if (is_named) {
        if (!reader->word[0] || parse_type(reader->word, &series) ||
            strcmp(reader->word, "null") == 0 || contents_named(list, reader->word))
            return refuse(reader, "a new name");
        contents.name = reader->word;
        advance(reader);
    }
    do {
        series = (LaunchSeries){.count = 1};
        const char *bracket = strchr(reader->word, '[');
        if (!parse_type(reader->word, &series) ||
            (bracket && (!parse_digits(bracket + 1, ']', &series.count) || series.count == 0)))
            return refuse(reader, "a type such as u32, ptr or f32[16]");
        unsigned width = series.type.bits / 8U;
        series.offset = next_multiple(contents.size, width);
        if (series.count > (MAX_CONTENTS - series.offset) / width)
            return refuse(reader, "at most 64 GiB");
        contents.size = series.offset + series.count * width;
        advance(reader);
        if (!read_items(reader, &series))
            return false;
        PUSH(reader->arena, contents.series, series);
    } while (reader->word[0]);
    PUSH(reader->arena, *list, contents);
    return true;
}

static bool read_setting(Reader *reader, KernelLaunch *launch) {
    static const uint32_t grid_limits[] = {INT32_MAX, UINT16_MAX, UINT16_MAX};
    static const uint32_t block_limits[] = {MAX_THREADS, MAX_THREADS, 64};
    if (accept(reader, "grid"))
        return read_shape(reader, launch->grid, grid_limits);
    if (accept(reader, "block"))
        return read_shape(reader, launch->block, block_limits) &&
               (launch->block[0] * launch->block[1] * launch->block[2] <= MAX_THREADS ||
                refuse(reader, "at most 1024 threads"));
    if (accept(reader, "shared"))
        return read_count(reader, 0, SHARED_DYNAMIC_SIZE, &launch->dynamic_shared);
    if (launch->buffers.count == MAX_BUFFERS && strcmp(reader->word, "buffer") == 0)
        return refuse(reader, "at most 100 buffers");
    if (accept(reader, "buffer"))
        return read_contents(reader, &launch->buffers, true);
    if (accept(reader, "variable"))
        return read_contents(reader, &launch->variables, true);
    if (accept(reader, "arg"))
        return read_contents(reader, &launch->arguments, false);
    return refuse(reader, "kernel, grid, block, shared, buffer, variable or arg");
}

static bool read_line(Reader *reader) {
    if (!reader->has_version) {
        if (!accept(reader, "version"))
            return refuse(reader, "'version 1'");
        reader->has_version = true;
        uint32_t version = 0;
        return read_count(reader, FORMAT_VERSION, FORMAT_VERSION, &version) ||
               refuse(reader, "1, the only version that this program reads");
    }
    if (!accept(reader, "kernel"))
        return read_setting(reader, reader->launch);
    if (!reader->word[0])
        return refuse(reader, "a kernel's name");
    KernelLaunch launch = reader->common;
    launch.kernel = reader->word;
    launch.line = reader->error->line;
    /* Full lists are copied when they grow, so the common ones stay as they are. */
    launch.buffers.capacity = launch.buffers.count;
    launch.variables.capacity = launch.variables.count;
    launch.arguments.capacity = launch.arguments.count;
    PUSH(reader->arena, *reader->launches, launch);
    reader->launch = &reader->launches->items[reader->launches->count - 1];
    advance(reader);
    return true;
}

bool launches_parse(Arena *arena, const char *text, size_t size, LaunchList *launches,
                    LaunchError *error) {
    Reader reader = {.arena = arena, .error = error, .launches = launches};
    reader.common = (KernelLaunch){.grid = {1, 1, 1}, .block = {1, 1, 1}};
    reader.launch = &reader.common;
    *error = (LaunchError){0};
    for (size_t begin = 0; begin < size;) {
        const char *end = memchr(text + begin, '\n', size - begin);
        size_t length = end ? (size_t)(end - text) - begin : size - begin;
        error->line++;
        reader.rest = arena_string(arena, text + begin, length);
        if (strlen(reader.rest) != length) {
            error->text = "the line holds a NUL byte";
            return false;
        }
        reader.rest[strcspn(reader.rest, "#")] = '\0';
        begin += length + 1;
        advance(&reader);
        if (reader.word[0] && !read_line(&reader))
            return false;
        if (reader.word[0])
            return refuse(&reader, "the end of the line");
    }
    *error = (LaunchError){"the file describes no launch", 1};
    return launches->count > 0;
}

static const char *misfit(Arena *arena, const KernelLaunch *launch, const Module *module,
                          unsigned *line) {
    const Symbol *symbol = find_module_symbol(module, launch->kernel);
    if (!symbol || symbol->space != SPACE_CODE || !symbol->function->first)
        return arena_format(arena, "the module does not define '%s'", launch->kernel);
    const SymbolList *inputs = &symbol->function->inputs;
    if (inputs->count != launch->arguments.count)
        return arena_format(arena, "'%s' takes %u arguments, not %u", launch->kernel, inputs->count,
                            launch->arguments.count);
    for (uint32_t i = 0; i < inputs->count; i++) {
        const LaunchContents *argument = &launch->arguments.items[i];
        uint64_t size = declared_size(inputs->items[i]);
        uint64_t align = inputs->items[i]->dimensions.count ? inputs->items[i]->align : 1;
        *line = argument->line;
        if (argument->size != size && next_multiple(argument->size, align ? align : 1) != size)
            return arena_format(arena, "parameter %u has %llu bytes, not %llu", i,
                                (unsigned long long)size, (unsigned long long)argument->size);
    }
    for (uint32_t i = 0; i < launch->variables.count; i++) {
        const LaunchContents *variable = &launch->variables.items[i];
        symbol = find_module_symbol(module, variable->name);
        *line = variable->line;
        if (!symbol || (symbol->space != SPACE_GLOBAL && symbol->space != SPACE_CONST) ||
            symbol->size != variable->size)
            return arena_format(arena, "the module has no global or const '%s' of %llu bytes",
                                variable->name, (unsigned long long)variable->size);
    }
    return NULL;
}

bool launch_fits(Arena *arena, const KernelLaunch *launch, const Module *module,
                 LaunchError *error) {
    error->line = launch->line;
    error->text = misfit(arena, launch, module, &error->line);
    return !error->text;
}
