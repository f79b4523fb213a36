/* The files that the programs around the executor read, with their errors reported. */
#ifndef PROGRAMS_CHECK_SOURCES_H
#define PROGRAMS_CHECK_SOURCES_H

#include "check/exec/launch.h"
#include "ir/lines.h"
#include "programs/shared/input.h"
#include "programs/shared/printer.h"

typedef struct LoadedModule {
    const char *name;
    InputFile input;
    const Module *module;
    Lines lines; /* built for the first message with a place */
} LoadedModule;

/* Both print why they return false. Release `source` either way. */
bool source_load(LoadedModule *source, const char *path, Arena *arena, Printer *printer);
bool launches_load(LaunchList *launches, const char *path, const Module *module, Arena *arena,
                   Printer *printer);

Place source_place(LoadedModule *source, Arena *arena, uint32_t offset);
void source_release(LoadedModule *source);

#endif
