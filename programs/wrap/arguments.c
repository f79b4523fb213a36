#include "programs/wrap/arguments.h"

#include "programs/wrap/outputs.h"

#include <stdlib.h>
#include <string.h>

/* Option files may name others; this many in all ends a cycle. */
enum { MAX_OPTION_FILES = 64 };

/* The option files that the word at `position` names. */
static Words option_files_at(Compiler compiler, Words words, size_t position) {
    const char *word = words.items[position];
    if (compiler == COMPILER_CLANG)
        return split_at(after_prefix(word, "@"), "");
    if (same_text(word, "--options-file") || same_text(word, "-optf"))
        return split_at(words.items[position + 1], ",");
    const char *joined = after_prefix(word, "--options-file=");
    return split_at(joined ? joined : after_prefix(word, "-optf="), ",");
}

CompilerArguments arguments_of(Compiler compiler, Words command) {
    CompilerArguments arguments = {0};
    Words *words = &arguments.words;
    if (compiler == COMPILER_NVCC)
        words_extend(words, split_quoted(getenv("NVCC_PREPEND_FLAGS")));
    words_extend(words, (Words){command.items + 1, command.count - 1});
    if (compiler == COMPILER_NVCC)
        words_extend(words, split_quoted(getenv("NVCC_APPEND_FLAGS")));
    int opened = 0;
    for (size_t i = 0; i < words->count; i++) {
        Words files = option_files_at(compiler, *words, i);
        for (size_t f = 0; f < files.count && opened++ < MAX_OPTION_FILES; f++) {
            if (is_stream(files.items[f]))
                arguments.has_stream = true;
            else
                words_extend(words, split_quoted(read_text(files.items[f])));
        }
    }
    return arguments;
}

size_t find_output(Words command, size_t *offset) {
    for (size_t i = command.count; i-- > 1;) {
        const char *word = command.items[i];
        const char *before = command.items[i - 1];
        *offset = 0;
        if (same_text(before, "-o") || same_text(before, "--output-file") ||
            same_text(before, "--output"))
            return i;
        *offset = strcspn(word, "=") + 1;
        if (after_prefix(word, "-o=") || after_prefix(word, "--output-file=") ||
            after_prefix(word, "--output="))
            return i;
        *offset = strlen("-o");
        if (after_prefix(word, "-o/"))
            return i;
    }
    return 0;
}

Words with_flags_at(Words command, size_t position, Words flags) {
    Words result = {0};
    words_extend(&result, (Words){command.items, position});
    words_extend(&result, flags);
    words_extend(&result, (Words){command.items + position, command.count - position});
    return result;
}
