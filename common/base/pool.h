/* The pool is memory that is freed by scopes. A block lives until the scope that was open at its birth is
 * closed, so error paths have nothing to free. Each thread has its own scopes. Running out of memory aborts.
 */
#ifndef RBCC_POOL_H
#define RBCC_POOL_H

#include <stddef.h>

struct pool_scope;

struct pool_scope *pool_open(void);
void pool_close(struct pool_scope *scope);
/* Ends the innermost scope, but gives its blocks to the scope that was open just before `outer` was opened.
 */
void pool_hand_over(struct pool_scope *scope, struct pool_scope *outer);

/* Returns zeroed memory. */
void *pool_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
/* Like realloc. The block stays in its scope. */
void *pool_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* Gives a large block back before its scope ends. */
void pool_free(void *memory);

#endif
