#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>
#ifndef __wasm__
#include <setjmp.h>
#endif

struct Block {
    _Alignas(16) Block *next;
    Block *previous;
    size_t size;
};

struct Chunk {
    _Alignas(16) Chunk *next;
    Chunk *previous;
};

enum { CHUNK_SIZE = 32 << 10, LARGE = 4 << 10, HUGE = 8 << 20 };

static void *system_reallocate(void *context, void *block, size_t size) {
    (void)context;
    if (size > 0) return realloc(block, size);
    free(block);
    return NULL;
}

Memory memory_from(const FrayHost *host, size_t limit) {
    return (Memory){host->context, host->reallocate ? host->reallocate : system_reallocate,
                    .limit = limit};
}

#ifdef __wasm__
// WebAssembly cannot unwind, so there the instance stops and its host starts another.
bool memory_guard(Memory *memory, void (*job)(void *), void *context) {
    (void)memory;
    job(context);
    return true;
}

static _Noreturn void run_out(Memory *memory) {
    (void)memory;
    __builtin_trap();
}
#else
bool memory_guard(Memory *memory, void (*job)(void *), void *context) {
    void *outer = memory->escape;
    jmp_buf escape;
    if (setjmp(escape)) {
        memory->escape = outer;
        return false;
    }
    memory->escape = &escape;
    job(context);
    memory->escape = outer;
    return true;
}

static _Noreturn void run_out(Memory *memory) { longjmp(*(jmp_buf *)memory->escape, 1); }
#endif

void *memory_resize(Memory *memory, void *block, size_t size) {
    Block *old = block ? (Block *)block - 1 : NULL;
    size_t others = memory->used - (old ? old->size : 0);
    memory->at_limit = size > memory->limit || others > memory->limit - size;
    if (memory->at_limit) run_out(memory);
    Block *fresh = memory->reallocate(memory->context, old, sizeof(Block) + size);
    if (!fresh) run_out(memory);
    if (!block) *fresh = (Block){.next = memory->blocks};
    fresh->size = size;
    memory->used = others + size;
    *(fresh->previous ? &fresh->previous->next : &memory->blocks) = fresh;
    if (fresh->next) fresh->next->previous = fresh;
    return fresh + 1;
}

void memory_free(Memory *memory, void *block) {
    if (!block) return;
    Block *old = (Block *)block - 1;
    *(old->previous ? &old->previous->next : &memory->blocks) = old->next;
    if (old->next) old->next->previous = old->previous;
    memory->used -= old->size;
    memory->reallocate(memory->context, old, 0);
}

void memory_release(Memory *memory) {
    while (memory->blocks)
        memory_free(memory, memory->blocks + 1);
}

void *memory_owner_new(const FrayHost *host, size_t limit, size_t size) {
    Memory memory = memory_from(host, limit);
    Memory *owner = memory.reallocate(memory.context, NULL, size);
    if (!owner) return NULL;
    memset(owner, 0, size);
    *owner = memory;
    return owner;
}

void memory_owner_free(void *owner) {
    Memory *memory = owner;
    if (!memory) return;
    memory_release(memory);
    memory->reallocate(memory->context, owner, 0);
}

static void *resize_chunk(Arena *arena, void *bytes, size_t size) {
    Chunk *chunk =
        memory_resize(arena->memory, bytes ? (Chunk *)bytes - 1 : NULL, sizeof(Chunk) + size);
    if (!bytes) *chunk = (Chunk){.next = arena->chunks};
    *(chunk->previous ? &chunk->previous->next : &arena->chunks) = chunk;
    if (chunk->next) chunk->next->previous = chunk;
    return chunk + 1;
}

// A large allocation has a chunk to itself, so that it can grow in place.
static void *take_uncleared(Arena *arena, size_t size) {
    if (size >= LARGE) return resize_chunk(arena, NULL, size);
    size = (size + 15) & ~(size_t)15;
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        arena->next = resize_chunk(arena, NULL, CHUNK_SIZE);
        arena->end = arena->next + CHUNK_SIZE;
    }
    arena->next += size;
    return arena->next - size;
}

void *arena_take(Arena *arena, size_t size) { return memset(take_uncleared(arena, size), 0, size); }

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = take_uncleared(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *arena_grow(Arena *arena, void *items, size_t item_size, int *capacity, int wanted) {
    size_t old_size = item_size * (size_t)*capacity;
    // Spare room counts toward the memory limit, so a huge vector takes less of it.
    int64_t spare = old_size < HUGE ? *capacity : *capacity / 8;
    int64_t grown = MAX(MAX(*capacity + spare, wanted), 4);
    if (grown >= INT_MAX || (uint64_t)grown > SIZE_MAX / 2 / item_size) run_out(arena->memory);
    size_t size = item_size * (size_t)grown;
    void *moved =
        old_size >= LARGE ? resize_chunk(arena, items, size) : take_uncleared(arena, size);
    if (old_size > 0 && old_size < LARGE) memcpy(moved, items, old_size);
    *capacity = (int)grown;
    return moved;
}

void arena_reset(Arena *arena) {
    if (arena->next && !arena->chunks->next)
        arena->next = arena->end - CHUNK_SIZE;
    else if (arena->chunks)
        arena_release(arena);
}

void arena_release(Arena *arena) {
    while (arena->chunks) {
        Chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        memory_free(arena->memory, chunk);
    }
    *arena = (Arena){.memory = arena->memory};
}
