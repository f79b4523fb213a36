/* What stands for each of a function's names in a copy of its code. */
#ifndef IR_RENAMES_H
#define IR_RENAMES_H

#include "ir/build.h"

/* By id; NULL where the copy shares the name. */
typedef struct Renames {
    Symbol **symbols;
    Register **registers;
    Label **labels;
} Renames;

Renames no_renames(Arena *arena, const Function *function);
Symbol *renamed(const Renames *renames, Symbol *symbol);

/* These keep their spelling, so the copy must stand in another scope or function. */
void copy_symbol(Function *to, Renames *renames, const Symbol *symbol);
void copy_register(Function *to, Renames *renames, const Register *reg);
void copy_label(Function *to, Renames *renames, const Label *label);

/* Gives a copied statement operands and names of its own. */
void rename_in(Function *function, const Renames *renames, Stmt *stmt);

/* Adds such a copy. `place` is the builder's `like`, which follows copied braces in and out. */
Stmt *add_renamed_copy(Builder *at, Stmt *place, const Renames *renames, const Stmt *stmt);

#endif
