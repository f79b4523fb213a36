#include "check/exec/profile.h"

#include "check/exec/decode.h"

#include <string.h>

static void describe_parameter(InputField *fields, const Symbol *input, uint32_t size) {
    for (uint32_t i = 0; i < size; i++)
        fields[i].room = (uint8_t)(size - i < 8 ? size - i : 8);
    if (size == 0 || input->dimensions.count || input->vector > 1)
        return;
    ExecType type = exec_type_named(input->type_text, strlen(input->type_text));
    fields->width = fields->room;
    if (type.kind == LANE_FLOAT) {
        fields->use = USED_AS_FLOAT;
        fields->format = type.format;
    } else if (input->is_pointer) {
        fields->use = USED_AS_POINTER;
        fields->pointee_align = input->pointee_align;
        fields->target = input->pointee == SPACE_SHARED  ? TO_SHARED_OFFSET
                         : input->pointee == SPACE_CONST ? TO_CONST_OFFSET
                                                         : TO_GLOBAL;
    }
}

InputProfile profile_create(Arena *arena, const ExecProgram *program) {
    InputProfile profile = {.count = 1 + program->argument_size + program->site_count};
    profile.fields = NEW_ARRAY(arena, InputField, profile.count);
    for (uint32_t i = 0; i < program->parameters.count; i++) {
        PlacedParameter parameter = program->parameters.items[i];
        describe_parameter(&profile.fields[1 + parameter.offset], program->entry->inputs.items[i],
                           parameter.size);
    }
    return profile;
}
