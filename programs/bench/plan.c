#include "programs/bench/plan.h"

#include <string.h>

static const char blanks[] = " \t\r";

static const LoadedModule *module_at(BenchPlan *plan, const char *path) {
    EACH_POINTER (module, plan->modules)
        if (strcmp(module->name, path) == 0)
            return module;
    LoadedModule *module = NEW(plan->arena, LoadedModule);
    PUSH(plan->arena, plan->modules, module);
    return source_load(module, path, plan->arena, plan->printer) ? module : NULL;
}

static LaunchList first_reading(BenchPlan *plan, const char *path, LaunchList launches) {
    EACH_OF (file, plan->launch_files)
        if (strcmp(file->path, path) == 0)
            return file->launches;
    PUSH(plan->arena, plan->launch_files, (BenchLaunchFile){path, launches});
    return launches;
}

bool bench_plan_add(BenchPlan *plan, const char *const paths[3], const char *settings) {
    const LoadedModule *modules[2];
    LaunchList launches;
    for (unsigned i = 0; i < 2; i++) {
        launches = (LaunchList){0};
        modules[i] = module_at(plan, paths[1 + i]);
        if (!modules[i] ||
            !launches_load(&launches, paths[0], modules[i]->module, plan->arena, plan->printer))
            return false;
    }
    launches = first_reading(plan, paths[0], launches);
    EACH_OF (launch, launches)
        PUSH(plan->arena, plan->pairs, (BenchPair){launch, modules[0], modules[1], settings});
    return true;
}

static bool refuse(BenchPlan *plan, const char *path, unsigned line, const char *text) {
    plan->printer->file = path;
    print_message(&(ptxopt_message){.kind = PTXOPT_ERROR, .text = text, .at.line = line},
                  plan->printer);
    return false;
}

static const char *take_word(Arena *arena, const char **rest) {
    const char *word = *rest + strspn(*rest, blanks);
    *rest = word + strcspn(word, blanks);
    return arena_string(arena, word, (size_t)(*rest - word));
}

static bool read_lines(BenchPlan *plan, const char *path, const char *text) {
    for (unsigned line = 1; *text; line++) {
        const char *rest = arena_string(plan->arena, text, strcspn(text, "#\r\n"));
        text += strcspn(text, "\n");
        text += *text == '\n';
        const char *paths[3];
        for (unsigned i = 0; i < 3; i++)
            paths[i] = take_word(plan->arena, &rest);
        if (!paths[0][0])
            continue;
        if (!paths[2][0])
            return refuse(plan, path, line, "expected a launch file and two modules");
        if (!bench_plan_add(plan, paths, rest + strspn(rest, blanks)))
            return false;
    }
    return plan->pairs.count > 0 || refuse(plan, path, 1, "the plan names nothing to run");
}

bool bench_plan_read(BenchPlan *plan, const char *path) {
    InputFile input;
    int error = input_read(path, &input);
    if (error) {
        print_diagnostic(plan->printer, PTXOPT_ERROR, "cannot read '%s': %s", path,
                         input_error_text(error));
        return false;
    }
    bool is_valid = strlen(input.bytes) == input.size
                        ? read_lines(plan, path, input.bytes)
                        : refuse(plan, path, 1, "the plan holds a NUL byte");
    input_release(&input);
    return is_valid;
}

void bench_plan_release(BenchPlan *plan) {
    EACH_POINTER (module, plan->modules)
        source_release(module);
}
