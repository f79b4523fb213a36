#include "programs/shared/remarks.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_texts(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "");
}

static int compare_remarks(const void *one, const void *other) {
    const ptxopt_message *a = &((const FoldedRemark *)one)->first;
    const ptxopt_message *b = &((const FoldedRemark *)other)->first;
    int order = (int)a->kind - (int)b->kind;
    order = order ? order : compare_texts(a->pass, b->pass);
    order = order ? order : compare_texts(a->text, b->text);
    return order ? order : compare_texts(a->function, b->function);
}

/* A message's strings last only while the listener runs. */
static FoldedRemark *copy_remark(ptxopt_message message) {
    const char **strings[] = {&message.text, &message.pass, &message.function,
                              &message.at.source_file, &message.cause.source_file};
    size_t count = sizeof strings / sizeof *strings;
    size_t size = sizeof(FoldedRemark);
    for (size_t i = 0; i < count; i++)
        size += *strings[i] ? strlen(*strings[i]) + 1 : 0;
    FoldedRemark *copy = calloc(1, size);
    if (!copy)
        return NULL;
    char *end = copy->strings;
    for (size_t i = 0; i < count; i++) {
        const char *original = *strings[i];
        if (original) {
            *strings[i] = end;
            end = stpcpy(end, original) + 1;
        }
    }
    copy->first = message;
    return copy;
}

bool remarks_add(FoldedRemarks *remarks, const ptxopt_message *message) {
    FoldedRemark *copy = copy_remark(*message);
    FoldedRemark **found = copy ? tsearch(copy, &remarks->tree, compare_remarks) : NULL;
    if (found)
        (*found)->count++;
    if (!found || *found != copy) {
        free(copy);
        return found != NULL;
    }
    *(remarks->tail ? &remarks->tail->next : &remarks->head) = copy;
    remarks->tail = copy;
    return true;
}

void remarks_clear(FoldedRemarks *remarks) {
    tdestroy(remarks->tree, free);
    *remarks = (FoldedRemarks){0};
}
