#include "common/base/pool.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The header of every block. An empty block marks the start of a scope. */
struct pool_scope {
    alignas(max_align_t) struct pool_scope *older;
    struct pool_scope *newer;
};

static _Thread_local struct pool_scope *newest;

static _Noreturn void out_of_memory(void)
{
    fputs("rbcc: out of memory\n", stderr);
    abort();
}

static size_t block_size(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) ||
        __builtin_add_overflow(total, sizeof(struct pool_scope), &total))
        out_of_memory();
    return total;
}

static void *attach(struct pool_scope *block)
{
    if (block->older)
        block->older->newer = block;
    *(block->newer ? &block->newer->older : &newest) = block;
    return block + 1;
}

void *pool_alloc(size_t count, size_t size)
{
    struct pool_scope *block = calloc(1, block_size(count, size));
    if (!block)
        out_of_memory();
    block->older = newest;
    return attach(block);
}

void *pool_resize(void *memory, size_t count, size_t size)
{
    if (!memory)
        return pool_alloc(count, size);
    struct pool_scope *block = realloc((struct pool_scope *)memory - 1, block_size(count, size));
    if (!block)
        out_of_memory();
    return attach(block);
}

void pool_free(void *memory)
{
    if (!memory)
        return;
    struct pool_scope *block = (struct pool_scope *)memory - 1;
    if (block->older)
        block->older->newer = block->newer;
    *(block->newer ? &block->newer->older : &newest) = block->older;
    free(block);
}

struct pool_scope *pool_open(void)
{
    return (struct pool_scope *)pool_alloc(0, 0) - 1;
}

void pool_close(struct pool_scope *scope)
{
    newest = scope->older;
    if (newest)
        newest->newer = NULL;
    for (struct pool_scope *next; scope; scope = next) {
        next = scope->newer;
        free(scope);
    }
}

void pool_hand_over(struct pool_scope *scope, struct pool_scope *outer)
{
    struct pool_scope *first = scope->newer, *last = newest;
    scope->newer = NULL;
    pool_close(scope);
    if (!first)
        return;
    first->older = outer->older;
    if (first->older)
        first->older->newer = first;
    last->newer = outer;
    outer->older = last;
}
