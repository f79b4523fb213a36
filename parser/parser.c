#include "parser/parser.h"
#include "parser/foreign.h"
#include "parser/grammar.h"

#include <string.h>

/* Leaves out a BOM, and the NULs that end NVRTC's buffers with any white space after them. */
static Span text_of(const char *source, size_t size) {
    Span text = {strncmp(source, "\xef\xbb\xbf", 3) == 0 ? 3 : 0, (uint32_t)size};
    for (uint32_t at = text.end; at > text.begin && strchr(" \t\r\n", source[at - 1]); at--)
        if (source[at - 1] == '\0')
            text.end = at - 1;
    return text;
}

/* ptxas does not end a `//` comment at a lone CR, so a file with no other line end needs LFs. */
static const char *with_line_feeds(Arena *arena, const char *source, size_t size) {
    if (memchr(source, '\n', size) || !memchr(source, '\r', size) || !strstr(source, "//"))
        return source;
    char *copy = arena_string(arena, source, size);
    for (char *at = copy; (at = strchr(at, '\r'));)
        *at = '\n';
    return copy;
}

static bool run_grammar(Parser *parser) {
    if (setjmp(parser->failure))
        return false;
    return ptx_parse(parser) == 0;
}

enum { LARGE_MODULE = 1 << 16 };

Module *parse_module(Heap *heap, const char *source, size_t size, const ParseOptions *options,
                     ParseError *error) {
    *error = (ParseError){.has_place = true};
    error->text = size > MAX_INPUT_SIZE ? "the input is larger than the limit of 2 GiB"
                                        : explain_binary(source, size);
    if (error->text) {
        error->has_place = false;
        return NULL;
    }
    if (size >= LARGE_MODULE)
        heap_expect_growth(heap);
    Arena scratch = {.heap = heap};
    Module *module = module_create(heap, source, text_of(source, size));
    module->source = with_line_feeds(&module->arena, source, size);
    const unsigned char *bytes = (const unsigned char *)module->source;
    Parser parser = {
        .lexer = {.source = bytes,
                  .cursor = bytes + module->text.begin,
                  .end = bytes + module->text.end},
        .module = module,
        .scratch = &scratch,
        .keep_initializers = options->keep_initializers,
        .on_function = options->on_function,
        .context = options->context,
        .arena = &module->arena,
        .member_arena = {.heap = heap},
    };
    if (!run_grammar(&parser)) {
        error->text = parser.error;
        error->offset = parser.error_offset;
        return NULL;
    }
    for (uint32_t i = 0; module->unknown_directive.end && i < module->functions.count; i++)
        module->functions.items[i]->address_taken = true;
    module->has_foreign_bytes = parser.lexer.saw_foreign_bytes;
    module->bad_annotation = parser.lexer.bad_annotation;
    arena_release(&scratch);
    return module;
}
