/* Growable arrays in the pool. A zeroed one is empty. */
#ifndef RBCC_VEC_H
#define RBCC_VEC_H

#include "common/base/pool.h"

#include <stdbool.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define VEC(type)                                                                                            \
    struct {                                                                                                 \
        type *at;                                                                                            \
        size_t count, room;                                                                                  \
    }

#define vec_push(vec, ...)                                                                                   \
    do {                                                                                                     \
        __typeof__(*(vec)->at) pushed_ = __VA_ARGS__;                                                        \
        if ((vec)->count == (vec)->room) {                                                                   \
            (vec)->room = (vec)->room * 2 + 8;                                                               \
            (vec)->at = pool_resize((vec)->at, (vec)->room, sizeof pushed_);                                 \
        }                                                                                                    \
        (vec)->at[(vec)->count++] = pushed_;                                                                 \
    } while (0)

#define vec_each(item, vec)                                                                                  \
    for (__typeof__(*(vec)->at) *item = (vec)->at; item && item < (vec)->at + (vec)->count; item++)

#define vec_sort(vec, compare)                                                                               \
    ((vec)->count ? qsort((vec)->at, (vec)->count, sizeof *(vec)->at, compare) : (void)0)

/* Gives -1, 0 or 1, as a comparison function does. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
