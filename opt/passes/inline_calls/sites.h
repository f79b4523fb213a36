/* A call, and what must hold for a copy of the callee to take its place. */
#ifndef OPT_PASSES_INLINE_CALLS_SITES_H
#define OPT_PASSES_INLINE_CALLS_SITES_H

#include "opt/pass.h"

/* One argument or result. */
typedef struct Passage {
    Symbol *formal;
    Operand actual;
    StmtList accesses; /* the caller's, if it is a slot */
} Passage;

typedef struct InlineSite {
    Stmt *call;
    Function *callee;
    LIST(Passage) passages; /* the arguments, then the results */
    Stmt *open, *close;     /* the `{ }` that declares the slots; NULL if the function does */
} InlineSite;

/* By symbol id, the statements that name each slot of the function's calls. */
StmtList *find_slot_users(Pass *pass);

/* Each returns why not, or NULL. The second fills in the site, whose call and callee are given. */
const char *body_obstacle(const Pass *pass, const Function *callee);
const char *site_obstacle(Pass *pass, const StmtList *slot_users, InlineSite *site);

/* The parameter or result of its function that an instruction names, or NULL. */
Symbol *formal_named_by(const Stmt *stmt);

#endif
