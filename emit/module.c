/* Splices changed statements into the source text, so that a diff shows only what was done. */
#include "emit/module.h"

#include "emit/statement.h"

typedef struct Splicer {
    const Emitter *emitter;
    const char *source;
    uint32_t copied; /* the source before this offset has been dealt with */
} Splicer;

Emitter emitter_create(const Module *module, Text *text, bool reprint) {
    const char *line_end = strchr(module->source, '\n');
    bool crlf = line_end && line_end > module->source && line_end[-1] == '\r';
    return (Emitter){
        .module = module, .text = text, .reprint = reprint, .newline = crlf ? "\r\n" : "\n"};
}

static void put(const Emitter *emitter, const char *string) {
    text_add(emitter->text, string);
}

static void copy_to(Splicer *splicer, uint32_t offset) {
    if (offset > splicer->copied) {
        emit_source(splicer->emitter, (Span){splicer->copied, offset});
        splicer->copied = offset;
    }
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool at_line_end(const char *text) {
    return text[0] == '\n' || (text[0] == '\r' && text[1] == '\n');
}

static uint32_t skip_blanks(const char *source, uint32_t offset) {
    while (is_blank(source[offset]))
        offset++;
    return offset;
}

/* A statement that has a line to itself takes the line with it. */
static void drop(Splicer *splicer, Span span) {
    const char *source = splicer->source;
    uint32_t begin = span.begin;
    uint32_t end = skip_blanks(source, span.end);
    while (begin > splicer->copied && is_blank(source[begin - 1]))
        begin--;
    if (begin > splicer->copied && source[begin - 1] == '\n' && at_line_end(source + end))
        span = (Span){begin - 1 - (source[begin - 2] == '\r'), end};
    copy_to(splicer, span.begin);
    splicer->copied = span.end;
}

/* Starts a new line after the statement that ends at `offset`, and after its comment. */
static void open_line(Splicer *splicer, uint32_t offset, bool indented) {
    const char *source = splicer->source;
    uint32_t end = skip_blanks(source, offset);
    if (source[end] == '/' && source[end + 1] == '/')
        while (source[end] && !at_line_end(source + end))
            end++;
    copy_to(splicer, at_line_end(source + end) || !source[end] ? end : offset);
    put(splicer->emitter, splicer->emitter->newline);
    put(splicer->emitter, indented ? "\t" : "");
}

static void declare_fresh_registers(Splicer *splicer, const Function *function) {
    for (uint32_t i = 0; i < function->fresh.count; i++) {
        open_line(splicer, function->first->span.end, true);
        emit_declaration(splicer->emitter, function->fresh.items[i]);
        put(splicer->emitter, ";");
    }
}

static void splice_function(const Emitter *emitter, const Function *function) {
    Splicer splicer = {emitter, emitter->module->source, function->span.begin};
    if (function->clone_of) {
        emit_header(emitter, function);
        splicer.copied = function->directives.end;
    }
    declare_fresh_registers(&splicer, function);
    uint32_t previous_end = 0;
    EACH_STMT (stmt, function) {
        if (stmt->kind == STMT_REMOVED) {
            if (!stmt->added)
                drop(&splicer, stmt->span);
        } else if (stmt->added) {
            open_line(&splicer, previous_end, stmt->kind != STMT_LABEL);
            if (stmt->edited)
                emit_statement(emitter, stmt);
            else
                emit_source(emitter, stmt->span);
        } else if (stmt->edited) {
            copy_to(&splicer, stmt->span.begin);
            emit_statement(emitter, stmt);
            splicer.copied = stmt->span.end;
        }
        if (!stmt->added)
            previous_end = stmt->span.end;
    }
    copy_to(&splicer, function->span.end);
}

/* A promise in a comment must outlive the comments. */
static void reprint_annotations(const Emitter *emitter, uint32_t annotations) {
    if (!annotations)
        return;
    put(emitter, emitter->newline);
    put(emitter, "\t// ptxopt:");
    put(emitter, annotations & ANNOTATION_RESTRICT ? " restrict" : "");
    put(emitter, annotations & ANNOTATION_NO_INDEX_WRAP ? " no-index-wrap" : "");
    put(emitter, annotations & ANNOTATION_SAME_OR_DISJOINT ? " same-or-disjoint" : "");
    put(emitter, annotations & ANNOTATION_SKIP ? " skip" : "");
}

static void reprint_function(const Emitter *emitter, const Function *function) {
    emit_header(emitter, function);
    EACH_STMT (stmt, function) {
        if (stmt->kind == STMT_REMOVED)
            continue;
        bool outdented =
            stmt == function->first || stmt == function->last || stmt->kind == STMT_LABEL;
        put(emitter, emitter->newline);
        put(emitter, outdented ? "" : "\t");
        emit_statement(emitter, stmt);
        if (stmt == function->first) {
            Splicer nothing_to_copy = {emitter, emitter->module->source, UINT32_MAX};
            declare_fresh_registers(&nothing_to_copy, function);
            reprint_annotations(emitter, function->annotations);
        }
    }
}

void emit_function(const Emitter *emitter, const Function *function) {
    if (function->printed)
        text_append(emitter->text, function->printed, function->printed_length);
    else if (emitter->reprint)
        reprint_function(emitter, function);
    else if (function->changed)
        splice_function(emitter, function);
    else
        emit_source(emitter, function->span);
}

static void emit_item(const Emitter *emitter, const Stmt *item) {
    if (item->kind == STMT_FUNCTION)
        emit_function(emitter, item->function);
    else
        emit_statement(emitter, item);
}

static bool follows(const Text *text, size_t at, const char *word) {
    return at >= strlen(word) && memcmp(text->bytes + at - strlen(word), word, strlen(word)) == 0;
}

/* ptxas refuses bytes beyond ASCII even in comments and strings, and a CR round an IR's source. */
static void replace_foreign_bytes(Text *text, size_t from) {
    for (size_t i = from; i < text->length; i++)
        if (text->bytes[i] & 0x80)
            text->bytes[i] = '?';
        else if (text->bytes[i] == '\r' &&
                 (follows(text, i, ".source_begin") || follows(text, i, ".source_end")))
            text->bytes[i] = ' ';
}

void emit_module(const Emitter *emitter) {
    const Module *module = emitter->module;
    size_t start = emitter->text->length;
    size_t size = module->text.end - module->text.begin;
    text_reserve(emitter->text, size + size / 8);
    Splicer splicer = {emitter, module->source, module->text.begin};
    for (const Stmt *item = module->first; item; item = item->next) {
        if (item->kind == STMT_REMOVED) {
            if (!emitter->reprint && !item->added)
                drop(&splicer, item->span);
        } else if (emitter->reprint) {
            emit_item(emitter, item);
            put(emitter, emitter->newline);
        } else if (item->added) {
            open_line(&splicer, item->span.begin, false);
            emit_item(emitter, item);
        } else if (item->kind == STMT_FUNCTION) {
            copy_to(&splicer, item->span.begin);
            emit_item(emitter, item);
            splicer.copied = item->span.end;
        }
    }
    if (!emitter->reprint)
        copy_to(&splicer, module->text.end);
    if (module->has_foreign_bytes)
        replace_foreign_bytes(emitter->text, start);
}
