/* Bad input is refused with its place and its cause, and with no output. */
#include "tests/unit/support.h"

typedef struct Example {
    const char *input;
    const char *place;
    const char *cause;
} Example;

static void expect_refusal(const char *input, size_t size, const char *place, const char *cause) {
    Outcome outcome = optimized_bytes("", input, size);
    cr_expect(outcome.status == PTXOPT_BAD_INPUT && !outcome.output, "accepted: %s", input);
    cr_expect(strncmp(outcome.messages, place, strlen(place)) == 0 &&
                  strstr(outcome.messages, cause),
              "expected %s and '%s', got %sfor %s", place, cause, outcome.messages, input);
}

Test(errors, in_a_body) {
    static const Example examples[] = {
        {"bra nowhere;", "5:5:", "'nowhere' does not exist"},
        {"bra in; { in: ret; }", "5:5:", "not visible"},
        {"L: L: ret;", "5:4:", "already defined"},
        {"mov.b32 %r9, 0;", "5:9:", "'%r9' is not declared"},
        {"mov.b32 x, 0; .reg .b32 x;", "5:9:", "'x' is not declared"},
        {"{ .reg .b32 x; } mov.b32 x, 0;", "5:26:", "'x' is not declared"},
        {".reg .b32 %r1;", "5:11:", "already declared"},
        {".reg .u33 x;", "5:7:", "'.u33' is no type"},
        {".local .align 3 .b8 x[4];", "5:15:", "power of two"},
        {"@%r1 ret;", "5:2:", "not a predicate"},
        {"@!!%p1 ret;", "5:3:", "unexpected '!'"},
        {"ret;;", "5:5:", "unexpected ';'"},
        {"ld.u32 %r1, [%rd1-4];", "5:18:", "'+-N'"},
        {"mov.b32 %r1, 1/0;", "5:", "division by zero"},
        {"mov.f32 %f1, -0f3F800000;", "5:", "0f literal"},
        {"mov.b32 %r1, 1u;", "5:15:", "unexpected 'u'"},
        {"brx.idx %r1, %r2;", "5:1:", ".branchtargets"},
        {"  /* open", "5:3:", "comment is never closed"},
        {".pragma \"open;", "5:9:", "string is never closed"},
        {"#if 0", "5:1:", "preprocessor"},
        {"ret; \xc3\xa9", "5:6:", "non-ASCII"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const char *input = kernel_with(examples[i].input);
        expect_refusal(input, strlen(input), examples[i].place, examples[i].cause);
    }
}

Test(errors, in_a_module) {
    static const Example examples[] = {
        {"", "0:0:", "empty"},
        {"\xef\xbb\xbf \n", "0:0:", "empty"},
        {"// nothing\n", "1:1:", "only comments"},
        {".target sm_90\n", "1:1:", ".version"},
        {HEADER HEADER, "4:1:", "second .version"},
        {HEADER ".func f() {}\n.func f() {}", "5:7:", "already defined"},
        {".version 8.0\r\n.target sm_90\r\n.address_size 48\r\n", "3:15:", "32 or 64"},
        {"\xff\xfe.", "0:0:", "UTF-16"},
        {"\177ELF\2\1", "0:0:", "cubin"},
        {"\x50\xed\x55\xba\1", "0:0:", "fatbin"},
        {"BC\xc0\xde", "0:0:", "LLVM IR"},
        {"; ModuleID = 'k.cu'\n", "1:1:", "LLVM IR"},
        {"define void @k() {\n", "1:1:", "LLVM IR"},
        {"#include <cstdio>\nint main() {}\n", "1:1:", "CUDA"},
        {"// kernel\n__global__ void k() {}\n", "2:1:", "CUDA"},
        {"\nFatbin ptx code:\n=======\n" HEADER, "2:1:", "cuobjdump listing"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        expect_refusal(examples[i].input, strlen(examples[i].input), examples[i].place,
                       examples[i].cause);
}

Test(errors, nul_bytes) {
    expect_refusal(".\0v\0e\0r\0", 8, "0:0:", "UTF-16");
    expect_refusal(HEADER "\0.func f();", sizeof HEADER + 10, "4:1:", "NUL");
}

Test(errors, a_body_cut_short_anywhere) {
    const char *whole = kernel_with("L: { @!%p1 ld.v2.u32 {%r1, %r2}, [%rd1+-8]; } bra L;");
    for (size_t size = (size_t)(strchr(whole, '{') - whole) + 1;
         whole[size] != '\0' && whole[size + 1] != '\0'; size++)
        expect_refusal(whole, size, "", "");
    expect_refusal(whole, strlen(whole) - 2, "5:", "cut short");
}
