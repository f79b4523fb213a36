/* Which values a test at the kernel's entry can compute, and which are worth testing. */
#ifndef OPT_NEEDS_ROLES_H
#define OPT_NEEDS_ROLES_H

#include "opt/analysis/scalar/scalars.h"

typedef struct ValueRole {
    /* Of the instructions that make it from the launch's arguments, its shape and the block's
     * number; 0 if they do not. They have no effect and cannot fault. */
    uint8_t depth;
    bool differs_by_block;
    bool is_address;
    bool is_in_address; /* it goes into one, however scaled */
    bool may_point;     /* it goes into one unscaled */
    bool is_no_size; /* it is made from a pointer, by negating, or as a hash is: no launch keeps it
                        small */
    Operand in_test; /* its copy in the test, once there is one */
} ValueRole;

/* By value. */
ValueRole *roles_of(Pass *pass);

static inline bool is_worth_testing(Pass *pass, ValueId id) {
    return roles_of(pass)[id].depth && !roles_of(pass)[id].is_no_size;
}

/* The bytes of a kernel's parameter or of a constant that one result of a load holds. Its base is
 * NULL for any other value. */
Progression constant_behind(Pass *pass, ValueId id);

#endif
