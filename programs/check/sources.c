#include "programs/check/sources.h"

#include "check/trials/launch_file.h"
#include "parser/parser.h"

#include <string.h>

static bool read_file(const char *path, const char *name, InputFile *input, Printer *printer) {
    int error = input_read(path, input);
    if (error) {
        *input = (InputFile){0};
        print_diagnostic(printer, PTXOPT_ERROR, "cannot read '%s': %s", name,
                         input_error_text(error));
    }
    return !error;
}

Place source_place(LoadedModule *source, Arena *arena, uint32_t offset) {
    if (!source->lines.source)
        source->lines = lines_index(arena, source->input.bytes, source->input.size);
    return lines_place(&source->lines, offset);
}

bool source_load(LoadedModule *source, const char *path, Arena *arena, Printer *printer) {
    source->name = strcmp(path, "-") == 0 ? "<stdin>" : path;
    if (!read_file(path, source->name, &source->input, printer))
        return false;
    ParseError error;
    source->module = parse_module(arena->heap, source->input.bytes, source->input.size,
                                  &(ParseOptions){.keep_initializers = true}, &error);
    if (source->module)
        return true;

    ptxopt_message message = {.kind = PTXOPT_ERROR, .text = error.text};
    if (error.has_place) {
        Place place = source_place(source, arena, error.offset);
        message.at = (ptxopt_location){.line = place.line, .column = place.column};
        message.line_text = source->input.bytes + place.text.begin;
        message.line_length = place.text.end - place.text.begin;
    }
    printer->file = source->name;
    print_message(&message, printer);
    return false;
}

void source_release(LoadedModule *source) {
    if (source->input.bytes)
        input_release(&source->input);
}

bool launches_load(LaunchList *launches, const char *path, const Module *module, Arena *arena,
                   Printer *printer) {
    InputFile input;
    if (!read_file(path, path, &input, printer))
        return false;
    LaunchError error;
    bool is_valid = launches_parse(arena, input.bytes, input.size, launches, &error);
    input_release(&input);
    for (uint32_t i = 0; is_valid && i < launches->count; i++)
        is_valid = launch_fits(arena, &launches->items[i], module, &error);
    if (!is_valid) {
        printer->file = path;
        print_message(
            &(ptxopt_message){.kind = PTXOPT_ERROR, .text = error.text, .at.line = error.line},
            printer);
    }
    return is_valid;
}
