#include "tests/expectations/case.h"

#include "tests/expectations/patterns.h"
#include "tests/expectations/program.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static const char DIRECTIVE[] = "^//\\s*(?|([a-z-]+):\\s+(.*?)|(unchanged))\\s*$";
static const char COMMENT[] = "(?s)//[^\n]*|/\\*.*?\\*/";

static const char *const NAMES[] = {
    [FLAGS] = "flags", [CHECK] = "check",   [KEEP] = "keep",
    [NEVER] = "never", [REMARK] = "remark", [UNCHANGED] = "unchanged",
};

static Directive read_directive(const char *line) {
    char *name = pattern_replaced(DIRECTIVE, "$1", line);
    DirectiveKind kind = FLAGS;
    while (kind < UNCHANGED && strcmp(name, NAMES[kind]) != 0)
        kind++;
    cr_assert_str_eq(name, NAMES[kind], "unknown directive: %s", name);
    free(name);
    Directive directive = {kind, pattern_replaced(DIRECTIVE, "$2", line)};
    cr_assert(kind != CHECK || strcmp(directive.value, "inconclusive") == 0,
              "check: takes 'inconclusive'");
    return directive;
}

Case case_read(const char *path) {
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "cannot read %s", path);
    Case test = {.text = read_and_close(file)};
    char *lines = strdup(test.text), *rest = lines;
    const char *why = strsep(&rest, "\n");
    cr_assert(pattern_found("^//", why) && !pattern_found(DIRECTIVE, why),
              "the first line must say why");
    bool expects = false;
    while (rest) {
        const char *line = strsep(&rest, "\n");
        if (!pattern_found(DIRECTIVE, line))
            continue;
        cr_assert_lt(test.count, MOST_DIRECTIVES, "too many directives");
        Directive directive = read_directive(line);
        test.directives[test.count++] = directive;
        expects |= directive.kind != FLAGS && directive.kind != CHECK;
    }
    free(lines);
    cr_assert(expects, "the case expects nothing");
    return test;
}

void case_release(Case *test) {
    for (size_t i = 0; i < test->count; i++)
        free(test->directives[i].value);
    free(test->text);
}

char *case_flags(const Case *test, const char *first) {
    char *flags = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&flags, &size);
    fputs(first, stream);
    for (size_t i = 0; i < test->count; i++)
        if (test->directives[i].kind == FLAGS)
            fprintf(stream, " %s", test->directives[i].value);
    fclose(stream);
    return flags;
}

char *case_unmet(const Case *test, const char *output, const char *remarks) {
    char *code = pattern_replaced(COMMENT, "", output), *unmet = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&unmet, &size);
    for (const Directive *each = test->directives; each < test->directives + test->count; each++)
        if ((each->kind == KEEP && !pattern_found(each->value, code)) ||
            (each->kind == NEVER && pattern_found(each->value, code)) ||
            (each->kind == REMARK && !pattern_found(each->value, remarks)) ||
            (each->kind == UNCHANGED && strcmp(output, test->text) != 0))
            fprintf(stream, "unmet: %s %s\n", NAMES[each->kind], each->value);
    fclose(stream);
    free(code);
    return unmet;
}
