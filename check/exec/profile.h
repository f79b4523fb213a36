/* What each input is used for. */
#ifndef CHECK_EXEC_PROFILE_H
#define CHECK_EXEC_PROFILE_H

#include "check/exec/program.h"

enum { MAX_COMPARED = 6 };

/* A later use outranks an earlier one. */
typedef enum FieldUse { NOT_USED, USED_AS_INTEGER, USED_AS_FLOAT, USED_AS_POINTER } FieldUse;

typedef enum PointerTarget {
    TO_ANY_SPACE, /* only ever used as a generic address */
    TO_GLOBAL,
    TO_SHARED,        /* a generic address that is converted to a shared one */
    TO_SHARED_OFFSET, /* these two are addresses within their space */
    TO_CONST_OFFSET,
} PointerTarget;

/* An input: the value at one offset of the arguments, or whatever one load finds in memory. */
typedef struct InputField {
    uint8_t use, target;   /* FieldUse, PointerTarget */
    uint8_t format;        /* FloatFormat, of a float */
    uint8_t width;         /* the most bytes that were used at once */
    uint8_t integer_width; /* the same, of its uses as an integer */
    uint8_t room;          /* the most that it can have */
    uint8_t compared_count;
    uint8_t widest_access; /* through it, in bytes */
    bool is_restrict;
    bool is_constant; /* a word of a kernel's parameters, or one of constant memory */
    uint32_t pointee_align;
    uint32_t partner; /* of an argument: a pointer among them that it was compared with, or 0 */
    int64_t compared[MAX_COMPARED]; /* literals that it was compared with */
} InputField;

/* Learned by watching the first module run. Ids count from 1: the arguments' bytes, then sites. */
typedef struct InputProfile {
    InputField *fields;
    uint32_t count;
    uint32_t discoveries; /* rises when a field's use or width changes */
    bool has_restrict;
    bool parts_pointers; /* --assume=same-or-disjoint */
} InputProfile;

static inline bool is_promised_apart(const InputProfile *profile, uint32_t field) {
    return profile->parts_pointers && profile->fields[field].is_constant;
}

static inline bool are_same_or_disjoint(const InputProfile *profile, uint32_t a, uint32_t b) {
    return is_promised_apart(profile, a) && is_promised_apart(profile, b);
}

/* With what the parameters' declarations say. */
InputProfile profile_create(Arena *arena, const ExecProgram *program);

#endif
