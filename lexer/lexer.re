/* The tokens of PTX, as ptxas reads them. */
#include "lexer/lexer.h"
#include "lexer/literals.h"

#include <string.h>

/*!include:re2c "patterns.re" */
/*!re2c
    exponent = [eE] [+-]? digit+;
    any_block = "/*" ([^*\x00] | "*"+ [^*/\x00])* "*"+ "/";
    ascii_block = "/*" ([^*\x00\x80-\xff] | "*"+ [^*/\x00\x80-\xff])* "*"+ "/";
    any_string = ["] [^"\x00]* ["];
    ascii_string = ["] [^"\x00\x80-\xff]* ["];
    marker = "#" blank* ("line" blank+)? digit+ blank+ ["];
*/

static int refuse(Lexer *lexer, const char *problem) {
    lexer->problem = problem;
    return TOKEN_BAD;
}

/* Debug sections can be most of a module, and only ptxas needs to understand them. */
static int skip_section(Lexer *lexer) {
    const unsigned char *cursor = lexer->cursor;
    const unsigned char *marker;
    for (;;) {
        cursor += strcspn((const char *)cursor, "}/\"");
        /*!re2c
            "//" ascii_line | ascii_block | ascii_string { continue; }
            "//" any_line | any_block | any_string { lexer->saw_foreign_bytes = true; continue; }
            "}" { lexer->cursor = cursor; return TOKEN_SECTION; }
            "\x00" { return refuse(lexer, "this section has no closing '}'"); }
            * { continue; }
        */
    }
}

/* The text of an intermediate IR is not PTX, and ends only at a line with nothing but .source_end. */
static const unsigned char *skip_source(Lexer *lexer, const unsigned char *cursor) {
    const unsigned char *marker;
    for (;;) {
        /*!re2c
            "\n" blank* ".source_end" blank* "\n" { return cursor; }
            "\n" blank* ".source_end" blank* "\r" { lexer->saw_foreign_bytes = true; return cursor; }
            [\x80-\xff] { lexer->saw_foreign_bytes = true; continue; }
            "\x00" { return cursor - 1; }
            * { continue; }
        */
    }
}

static bool continues_directive(const unsigned char *line) {
    line += strspn((const char *)line, " \t\r\n");
    return *line && strchr("{(,;=", *line);
}

bool lexer_skip_directive(Lexer *lexer) {
    const unsigned char *cursor = lexer->cursor;
    const unsigned char *marker;
    uint32_t depth = 0;
    for (bool expects_more = false;;) {
        const unsigned char *start = cursor;
        /*!re2c
            "//" ascii_line | ascii_block | [ \t\r\f] { continue; }
            "//" any_line | any_block { lexer->saw_foreign_bytes = true; continue; }
            "\n" space* {
                if (!depth && !expects_more && !continues_directive(cursor))
                    return true;
                continue;
            }
            ascii_string { goto taken; }
            any_string { lexer->saw_foreign_bytes = true; goto taken; }
            ".source_begin" { cursor = skip_source(lexer, cursor); goto taken; }
            [{([] { depth++; goto taken; }
            [})\]] {
                if (!depth)
                    return true;
                if (--depth || *start != '}' || continues_directive(cursor))
                    goto taken;
                lexer->cursor = cursor;
                return true;
            }
            ";" {
                if (depth)
                    goto taken;
                lexer->cursor = cursor;
                return true;
            }
            "\x00" { return !depth; }
            "/*" | ["] | [\x80-\xff] { return false; }
            * { goto taken; }
        */
    taken:
        lexer->cursor = cursor;
        expects_more = *start == ',' || *start == '=';
    }
}

static int skip_source_section(Lexer *lexer) {
    return lexer_skip_directive(lexer) ? TOKEN_SECTION
                                       : refuse(lexer, "this section has no closing '}'");
}

static int integer(Lexer *lexer, Token *token, const unsigned char *digits, unsigned base) {
    bool fits = read_integer(digits, lexer->cursor, base, &token->number);
    bool is_unsigned = !fits || token->number > INT64_MAX || lexer->cursor[-1] == 'U';
    return is_unsigned ? TOKEN_UNSIGNED : TOKEN_INTEGER;
}

static void annotate(Lexer *lexer, const unsigned char *comment, const unsigned char *end) {
    const unsigned char *words = (const unsigned char *)strchr((const char *)comment, ':') + 1;
    if (lexer->depth == 0 || !read_annotations(words, end, &lexer->annotations))
        lexer->bad_annotation = (uint32_t)(words - lexer->source);
}

#define TOKEN(kind) do { lexer->cursor = cursor; token_kind = (kind); goto done; } while (0)
#define KEYWORD(kind, meaning) do { token->number = (meaning); TOKEN(kind); } while (0)

int lexer_next(Lexer *lexer, Token *token) {
    const unsigned char *cursor = lexer->cursor;
    const unsigned char *marker;
    const unsigned char *start;
    int token_kind;
    for (;;) {
        start = cursor;
        /*!re2c
            space+ { continue; }
            annotation { annotate(lexer, start, cursor); continue; }
            ("//" | "@@DWARF" | marker) ascii_line | ascii_block { continue; }
            ("//" | "@@DWARF" | marker) any_line | any_block {
                lexer->saw_foreign_bytes = true;
                continue;
            }
            ascii_string { TOKEN(TOKEN_STRING); }
            any_string { lexer->saw_foreign_bytes = true; TOKEN(TOKEN_STRING); }

            "WARP_SZ" { KEYWORD(TOKEN_INTEGER, 32); }
            name { TOKEN(TOKEN_NAME); }
            // Before PTX 2.2, a load could name a constant bank.
            "ld.const[" digit+ "]" word+ { TOKEN(TOKEN_DOTTED_NAME); }
            name word+ {
                if (lexer->depth > 0)
                    TOKEN(TOKEN_DOTTED_NAME);
                cursor = (const unsigned char *)strchr((const char *)start, '.');
                TOKEN(TOKEN_NAME);
            }

            digit { KEYWORD(TOKEN_INTEGER, *start - '0'); }
            [1-9] digit* "U"? { TOKEN(integer(lexer, token, start, 10)); }
            "0" [0-7]* "U"? { TOKEN(integer(lexer, token, start, 8)); }
            '0x' hex+ "U"? { TOKEN(integer(lexer, token, start + 2, 16)); }
            '0b' [01]+ "U"? { TOKEN(integer(lexer, token, start + 2, 2)); }
            '0f' hex{8} { read_integer(start + 2, cursor, 16, &token->number); TOKEN(TOKEN_F32); }
            '0d' hex{16} { read_integer(start + 2, cursor, 16, &token->number); TOKEN(TOKEN_F64); }
            (digit+ "." digit* | "." digit+) exponent? | digit+ exponent {
                KEYWORD(TOKEN_F64, read_decimal_float(start, cursor));
            }

            ".reg" { KEYWORD(TOKEN_SPACE, SPACE_REG); }
            ".global" { KEYWORD(TOKEN_SPACE, SPACE_GLOBAL); }
            ".shared" { KEYWORD(TOKEN_SPACE, SPACE_SHARED); }
            ".local" { KEYWORD(TOKEN_SPACE, SPACE_LOCAL); }
            ".const" { KEYWORD(TOKEN_SPACE, SPACE_CONST); }
            ".param" { KEYWORD(TOKEN_SPACE, SPACE_PARAM); }
            ".tex" { KEYWORD(TOKEN_SPACE, SPACE_TEX); }
            ".visible" { KEYWORD(TOKEN_LINKAGE, LINKAGE_VISIBLE); }
            ".extern" { KEYWORD(TOKEN_LINKAGE, LINKAGE_EXTERN); }
            ".weak" { KEYWORD(TOKEN_LINKAGE, LINKAGE_WEAK); }
            ".common" { KEYWORD(TOKEN_LINKAGE, LINKAGE_COMMON); }
            ".entry" { KEYWORD(TOKEN_FUNCTION, 1); }
            ".func" { KEYWORD(TOKEN_FUNCTION, 0); }
            ".branchtargets" { KEYWORD(TOKEN_TARGETS, LABEL_BRANCH_TARGETS); }
            ".calltargets" { KEYWORD(TOKEN_TARGETS, LABEL_CALL_TARGETS); }
            ".callprototype" { TOKEN(TOKEN_CALLPROTOTYPE); }
            ".version" { TOKEN(TOKEN_VERSION); }
            ".target" { TOKEN(TOKEN_TARGET); }
            ".address_size" { TOKEN(TOKEN_ADDRESS_SIZE); }
            ".file" { TOKEN(TOKEN_FILE); }
            ".loc" { TOKEN(TOKEN_LOC); }
            ".loc_intermediate" { TOKEN(TOKEN_LOC_INTERMEDIATE); }
            ".section" { TOKEN(skip_section(lexer)); }
            ".nv_intermediate_source_section" { TOKEN(skip_source_section(lexer)); }
            ".pragma" { TOKEN(TOKEN_PRAGMA); }
            ".alias" { TOKEN(TOKEN_ALIAS); }
            ".align" { TOKEN(TOKEN_ALIGN); }
            ".ptr" { TOKEN(TOKEN_PTR); }
            ".attribute" { TOKEN(TOKEN_ATTRIBUTE); }
            word { TOKEN(TOKEN_WORD); }

            "{" { lexer->depth++; TOKEN('{'); }
            "}" { lexer->depth -= lexer->depth > 0; TOKEN('}'); }
            [,;:@()[\]<>=+\-*/%&|^~!?_] { TOKEN(*start); }
            "<<" { TOKEN(TOKEN_SHL); }
            ">>" { TOKEN(TOKEN_SHR); }
            "<=" { TOKEN(TOKEN_LE); }
            ">=" { TOKEN(TOKEN_GE); }
            "==" { TOKEN(TOKEN_EQ); }
            "!=" { TOKEN(TOKEN_NE); }
            "&&" { TOKEN(TOKEN_AND); }
            "||" { TOKEN(TOKEN_OR); }

            "\x00" {
                cursor = start;
                TOKEN(start >= lexer->end ? TOKEN_END : refuse(lexer, "a NUL byte inside the text"));
            }
            "/*" { TOKEN(refuse(lexer, "this comment is never closed")); }
            ["] { TOKEN(refuse(lexer, "this string is never closed")); }
            "#" { TOKEN(refuse(lexer, "ptxas runs no preprocessor; run cpp on the file first")); }
            [\x80-\xff] { TOKEN(refuse(lexer, "a non-ASCII character outside a comment")); }
            * { TOKEN(refuse(lexer, "PTX has no such character")); }
        */
    }
done:
    token->span = (Span){(uint32_t)(start - lexer->source), (uint32_t)(lexer->cursor - lexer->source)};
    return token_kind;
}
