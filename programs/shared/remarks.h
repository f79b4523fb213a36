/* Holds remarks back, so that those with the same text and pass in one function become one. */
#ifndef PROGRAMS_SHARED_REMARKS_H
#define PROGRAMS_SHARED_REMARKS_H

#include "include/ptxopt.h"

#include <stdbool.h>

typedef struct FoldedRemark {
    struct FoldedRemark *next;
    ptxopt_message first;
    size_t count;
    char strings[]; /* those of `first` */
} FoldedRemark;

/* Zeroed is empty. */
typedef struct FoldedRemarks {
    FoldedRemark *head, *tail; /* in the order in which they first came */
    void *tree;                /* of <search.h> */
} FoldedRemarks;

/* Returns false when out of memory. */
bool remarks_add(FoldedRemarks *remarks, const ptxopt_message *message);
void remarks_clear(FoldedRemarks *remarks);

#endif
