/* The parser's entry point, its errors, and the module's own directives. */
#include "parser/builder.h"

#include <string.h>

enum { LONGEST_QUOTE = 80 };

void fail(Parser *parser, uint32_t offset, const char *text) {
    *parser->error = (ParseError){.text = text, .offset = offset, .has_place = true};
    longjmp(parser->failure, 1);
}

static const char *quote(Parser *parser, Span span) {
    const char *text = token_text(parser, span);
    size_t length = 0;
    while (length < span.end - span.begin && length < LONGEST_QUOTE && text[length] >= ' ')
        length++;
    return arena_format(parser->scratch, "%.*s%s", (int)length, text,
                        length < span.end - span.begin ? "..." : "");
}

void fail_about(Parser *parser, Span span, const char *format) {
    const char *slot = strstr(format, "%s");
    fail(parser, span.begin,
         arena_format(parser->scratch, "%.*s%s%s", (int)(slot - format), format,
                      quote(parser, span), slot + 2));
}

void fail_syntax(Parser *parser, const char *const *expected, int count) {
    Span at = parser->token.span;
    bool at_end = at.begin == at.end && !parser->lexer.problem;
    if (!parser->module->version) {
        const char *kind = explain_text(token_text(parser, parser->module->text));
        if (at_end && !parser->previous_end)
            fail(parser, 0, "the input holds only comments; PTX starts with .version");
        if (kind)
            fail(parser, at.begin, kind);
    }
    if (parser->lexer.problem)
        fail(parser, at.begin, parser->lexer.problem);
    if (at_end)
        fail(parser, parser->previous_end, "the input ends here; is the file cut short?");
    if (token_is(parser, parser->token, ".version"))
        fail(parser, at.begin, "a second .version; give one module at a time");
    if (token_is(parser, parser->token, "-") && parser->leaves.count)
        fail(parser, at.begin, "unexpected '-'; a negative offset is written '+-N'");
    const char *text = arena_format(parser->scratch, "unexpected '%s'", quote(parser, at));
    for (int i = 0; i < count; i++)
        text =
            arena_format(parser->scratch, "%s%s%s", text, i ? " or " : "; expected ", expected[i]);
    fail(parser, at.begin, text);
}

bool token_is(const Parser *parser, Token token, const char *text) {
    size_t length = strlen(text);
    return token.span.end - token.span.begin == length &&
           memcmp(token_text(parser, token.span), text, length) == 0;
}

Name *intern_token(Parser *parser, Token token) {
    return name_intern(parser->module, token_text(parser, token.span),
                       token.span.end - token.span.begin);
}

Stmt *add_stmt(Parser *parser, StmtKind kind, uint32_t begin, uint32_t end) {
    Stmt **first = parser->function ? &parser->function->first : &parser->module->first;
    Stmt **last = parser->function ? &parser->function->last : &parser->module->last;
    Stmt *stmt = arena_take(parser->arena, sizeof *stmt);
    *stmt = (Stmt){.prev = *last, .span = {begin, end}, .scope = parser->scope, .kind = kind};
    *(*last ? &(*last)->next : first) = stmt;
    *last = stmt;
    return stmt;
}

static unsigned read_small_number(const char **text) {
    unsigned number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        number = number < 10000 ? 10 * number + (unsigned)(**text - '0') : number;
    return number;
}

void set_version(Parser *parser, Token number) {
    const char *text = token_text(parser, number.span);
    unsigned major = read_small_number(&text);
    if (major == 0 || *text++ != '.')
        fail_about(parser, number.span, "'%s' is no PTX version");
    parser->module->version = 100 * major + read_small_number(&text);
}

void add_target(Parser *parser, Token name) {
    const char *text = token_text(parser, name.span);
    if (strncmp(text, "sm_", 3) == 0 || strncmp(text, "compute_", 8) == 0) {
        text = strchr(text, '_') + 1;
        unsigned sm = read_small_number(&text);
        /* Of several targets, the least is the one that every function may rely on. */
        if (!parser->module->sm || sm < parser->module->sm)
            parser->module->sm = sm;
    }
    parser->module->is_debug |= token_is(parser, name, "debug");
}

void set_address_size(Parser *parser, Token bits) {
    if (bits.number != 32 && bits.number != 64)
        fail_about(parser, bits.span, "the address size is 32 or 64, not %s");
    parser->module->address_bits = (unsigned)bits.number;
}

void add_file(Parser *parser, Token number, Token path) {
    SourceFile file = {(int64_t)number.number, {path.span.begin + 1, path.span.end - 1}};
    PUSH(&parser->module->arena, parser->module->files, file);
}

void add_unknown_directive(Parser *parser, uint32_t begin, Token word) {
    if (!lexer_skip_directive(&parser->lexer))
        fail_about(parser, word.span, "'%s' is no known directive, and it never ends");
    parser->token.span.end = (uint32_t)(parser->lexer.cursor - parser->lexer.source);
    Stmt *stmt = add_stmt(parser, STMT_DIRECTIVE, begin, parser->token.span.end);
    if (parser->function && !parser->function->unknown)
        parser->function->unknown = stmt;
    if (!parser->module->unknown_directive.end)
        parser->module->unknown_directive = word.span;
}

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

Module *parse_module(Heap *heap, const char *source, size_t size, const ParseOptions *options,
                     ParseError *error) {
    *error = (ParseError){.has_place = true};
    error->text = size > MAX_INPUT_SIZE ? "the input is larger than the limit of 2 GiB"
                                        : explain_binary(source, size);
    if (error->text) {
        error->has_place = false;
        return NULL;
    }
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
        .options = options,
        .error = error,
        .arena = &module->arena,
        .members = {.arena = {.heap = heap}},
    };
    if (!run_grammar(&parser))
        return NULL;
    for (uint32_t i = 0; module->unknown_directive.end && i < module->functions.count; i++)
        module->functions.items[i]->address_taken = true;
    module->has_foreign_bytes = parser.lexer.saw_foreign_bytes;
    module->bad_annotation = parser.lexer.bad_annotation;
    arena_release(&scratch);
    return module;
}
