#include "programs/wrap/ptxas_command.h"

#include <string.h>

typedef enum Meaning { OTHER, OUTPUT, ARCHITECTURE, OPTIONS_FILE, TEXT_INPUT } Meaning;

typedef struct ValueOption {
    const char *long_name, *short_name;
    Meaning meaning;
} ValueOption;

/* The options of ptxas 13.0 that take a value, which may be the next word. */
static const ValueOption value_options[] = {
    {"--output-file", "-o", OUTPUT},
    {"--gpu-name", "-arch", ARCHITECTURE},
    {"--options-file", "-optf", OPTIONS_FILE},
    {"--input-as-string", "-ias", TEXT_INPUT},
    {"--Ofast-compile", "-Ofc", OTHER},
    {"--allow-expensive-optimizations", "-allow-expensive-optimizations", OTHER},
    {"--def-load-cache", "-dlcm", OTHER},
    {"--def-store-cache", "-dscm", OTHER},
    {"--device-function-maxrregcount", "-func-maxrregcount", OTHER},
    {"--device-stack-protector", "-device-stack-protector", OTHER},
    {"--entry", "-e", OTHER},
    {"--fmad", "-fmad", OTHER},
    {"--force-load-cache", "-flcm", OTHER},
    {"--force-store-cache", "-fscm", OTHER},
    {"--machine", "-m", OTHER},
    {"--maxntid", "-maxntid", OTHER},
    {"--maxrregcount", "-maxrregcount", OTHER},
    {"--minnctapersm", "-minnctapersm", OTHER},
    {"--opt-level", "-O", OTHER},
    {"--position-independent-code", "-pic", OTHER},
    {"--register-usage-level", "-regUsageLevel", OTHER},
    {"--sanitize", "-sanitize", OTHER},
    {"--split-compile", "-split-compile", OTHER},
};

/* Option files may name others; this many in all ends a cycle. */
enum { MAX_OPTION_FILES = 64 };

static const ValueOption *value_option_named(const char *word) {
    const char *name = format("%.*s", (int)strcspn(word, "="), word);
    for (size_t i = 0; i < sizeof value_options / sizeof *value_options; i++)
        if (same_text(name, value_options[i].long_name) ||
            same_text(name, value_options[i].short_name))
            return &value_options[i];
    return NULL;
}

/* Puts the words of the comma-separated `files` before words->items[position]. */
static bool splice_option_files(Words *words, size_t position, const char *files) {
    Words spliced = {0};
    words_extend(&spliced, (Words){words->items, position});
    Words paths = split_at(files, ",");
    for (size_t i = 0; i < paths.count; i++) {
        const char *text = same_text(paths.items[i], "-") ? NULL : read_text(paths.items[i]);
        if (!text)
            return false;
        words_extend(&spliced, split_quoted(text));
    }
    words_extend(&spliced, (Words){words->items + position, words->count - position});
    *words = spliced;
    return true;
}

static bool is_named_as_ptx(const char *word) {
    const char *extension = strrchr(word, '.');
    return word[0] != '-' && extension &&
           (same_text(extension, ".ptx") || same_text(extension, ".s"));
}

/* ptxas has options that --help leaves out, and later releases have more. What follows one is its
 * value, if another word is plainly the input. */
static bool is_unlisted_value(Words command, size_t position) {
    const char *before = command.items[position - 1];
    if (position < 2 || before[0] != '-' || strchr(before, '=') ||
        is_named_as_ptx(command.items[position]))
        return false;
    for (size_t i = 1; i < command.count; i++)
        if (is_named_as_ptx(command.items[i]) && !same_text(command.items[i - 1], "-o"))
            return true;
    return false;
}

PtxasCommand ptxas_command_parse(Words command) {
    PtxasCommand parsed = {.output = "elf.o"};
    words_push(&parsed.options, command.items[0]);
    int option_files = 0;
    for (size_t next = 1; next < command.count && !parsed.only_informs;) {
        size_t first = next++;
        const char *word = command.items[first];
        const ValueOption *option = value_option_named(word);
        if (!option) {
            bool is_option = (word[0] == '-' && word[1]) || is_unlisted_value(command, first);
            words_push(is_option ? &parsed.options : &parsed.inputs, word);
            continue;
        }
        const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : command.items[next++];
        if (!value)
            parsed.only_informs = true;
        else if (option->meaning == OPTIONS_FILE)
            parsed.only_informs =
                ++option_files > MAX_OPTION_FILES || !splice_option_files(&command, next, value);
        else if (option->meaning == OUTPUT)
            parsed.output = value;
        else
            words_extend(&parsed.options, (Words){command.items + first, next - first});
        if (option->meaning == ARCHITECTURE)
            parsed.architecture = value;
        parsed.has_text_input |= option->meaning == TEXT_INPUT;
    }
    parsed.is_verbose = words_have_either(parsed.options, "--verbose", "-v");
    parsed.is_debug = words_have_either(parsed.options, "--device-debug", "-g");
    parsed.asks_version = words_have_either(parsed.options, "--version", "-V");
    parsed.only_informs |= words_have_either(parsed.options, "--help", "-h") ||
                           parsed.asks_version ||
                           words_have_either(parsed.options, "--list-version", "-version-ls") ||
                           (parsed.inputs.count == 0 && !parsed.has_text_input);
    return parsed;
}

bool ptxas_makes_code(const PtxasCommand *command) {
    return !command->only_informs &&
           !(command->architecture && after_prefix(command->architecture, "compute_"));
}
