#include "lib/messages.h"

void send_message(const Messenger *messenger, const ptxopt_message *message) {
    if (messenger->options->listener)
        messenger->options->listener(message, messenger->options->listener_context);
}

static Place place_of(Messenger *messenger, uint32_t offset) {
    if (!messenger->lines.source)
        messenger->lines = lines_index(messenger->arena, messenger->source, messenger->size);
    return lines_place(&messenger->lines, offset);
}

void send_parse_error(Messenger *messenger, const ParseError *error) {
    ptxopt_message message = {.kind = PTXOPT_ERROR, .text = error->text};
    if (error->has_place) {
        Place place = place_of(messenger, error->offset);
        message.at = (ptxopt_location){.line = place.line, .column = place.column};
        message.line_text = messenger->source + place.text.begin;
        message.line_length = place.text.end - place.text.begin;
    }
    send_message(messenger, &message);
}

static ptxopt_location locate(Messenger *messenger, Site site) {
    if (!site.known)
        return (ptxopt_location){0};
    Place place = place_of(messenger, site.offset);
    ptxopt_location location = {.line = place.line, .column = place.column};
    for (uint32_t i = 0; site.source.line && i < messenger->module->files.count; i++) {
        SourceFile file = messenger->module->files.items[i];
        if (file.number != site.source.file)
            continue;
        location.source_file = arena_string(messenger->arena, messenger->source + file.path.begin,
                                            file.path.end - file.path.begin);
        location.source_line = site.source.line;
        location.source_column = site.source.column;
        break;
    }
    return location;
}

static void send_remark(Messenger *messenger, const Remark *remark) {
    static const ptxopt_message_kind kinds[] = {[REMARK_APPLIED] = PTXOPT_APPLIED,
                                                [REMARK_MISSED] = PTXOPT_MISSED,
                                                [REMARK_WARNING] = PTXOPT_WARNING,
                                                [REMARK_FAULT] = PTXOPT_ERROR};
    ptxopt_message message = {
        .kind = kinds[remark->kind],
        .text = remark->text,
        .pass = remark->pass ? remark->pass->info.name : NULL,
        .function = remark->function ? function_name(remark->function) : NULL,
        .at = locate(messenger, remark->at),
        .cause = locate(messenger, remark->cause),
    };
    send_message(messenger, &message);
}

void send_report(Messenger *messenger, const Settings *settings, const Report *report) {
    for (uint32_t i = 0; messenger->options->listener && i < report->remarks.count; i++)
        send_remark(messenger, &report->remarks.items[i]);
    uint32_t sent = 0;
    for (uint32_t i = 0; messenger->options->stats && i < settings->pipeline.count; i++) {
        uint8_t pass = settings->pipeline.items[i];
        Tally tally = report->tallies[pass];
        if (sent >> pass & 1)
            continue;
        sent |= 1U << pass;
        ptxopt_message message = {
            .kind = PTXOPT_STATISTIC,
            .text = arena_format(messenger->arena, "%zu applied, %zu missed", tally.applied,
                                 tally.missed),
            .pass = pass_table[pass]->info.name,
            .applied = tally.applied,
            .missed = tally.missed,
        };
        send_message(messenger, &message);
    }
}
