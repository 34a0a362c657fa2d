// Allocation. A Memory owns every block taken from it, so freeing it can leak nothing. That lets a
// failed allocation unwind to the nearest memory_guard, which turns it into a return value, and
// spares every caller a check.
#pragma once

#include "fray/fray.h"

#include <assert.h>
#include <string.h>

// For checks that are too long for an `assert`. Builds for testing have them, and releases do not.
#ifdef NDEBUG
enum { HAS_ASSERTIONS = 0 };
#else
enum { HAS_ASSERTIONS = 1 };
#endif

typedef struct Block Block;

typedef struct {
    void *context;
    void *(*reallocate)(void *context, void *block, size_t size);
    Block *blocks;
    size_t used, limit;
    bool at_limit; // It was the limit that refused, and not the host.
    void *escape;
} Memory;

Memory memory_from(const FrayHost *host, size_t limit);
// Runs the job, and is false if it ran out of memory.
bool memory_guard(Memory *memory, void (*job)(void *), void *context);
// As realloc; new bytes are not cleared.
void *memory_resize(Memory *memory, void *block, size_t size);
void memory_free(Memory *memory, void *block);
void memory_release(Memory *memory);

// Makes a cleared object whose first member is the Memory that it lives in. NULL if there is no
// room.
void *memory_owner_new(const FrayHost *host, size_t limit, size_t size);
void memory_owner_free(void *owner);

// Many small allocations that are freed together.
typedef struct Chunk Chunk;
typedef struct {
    Memory *memory;
    Chunk *chunks;
    char *next, *end;
} Arena;

// The bytes are cleared.
void *arena_take(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
// Frees everything, but may keep a little room for what comes next.
void arena_reset(Arena *arena);
void arena_release(Arena *arena);
// Moves a vector's items to room for at least `wanted` of them.
void *arena_grow(Arena *arena, void *items, size_t item_size, int *capacity, int wanted);

#define NEW(arena, Type) ((Type *)arena_take(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_take(arena, sizeof(Type) * (size_t)(count)))
#define COPY_ITEMS(to, from, count) \
    ((count) > 0 ? memmove(to, from, sizeof *(to) * (size_t)(count)) : NULL)
#define CLEAR_ITEMS(items, count) \
    ((count) > 0 ? memset(items, 0, sizeof *(items) * (size_t)(count)) : NULL)
#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SWAP(a, b)                   \
    do {                             \
        __typeof__(a) swapped = (a); \
        (a) = (b);                   \
        (b) = swapped;               \
    } while (0)

#define VEC(Type)            \
    struct {                 \
        Type *items;         \
        int count, capacity; \
    }
#define RESERVE(arena, vec, wanted)                                                 \
    ((wanted) > (vec).capacity                                                      \
         ? (void)((vec).items = arena_grow(arena, (vec).items, sizeof *(vec).items, \
                                           &(vec).capacity, wanted))                \
         : (void)0)
// The item is worked out first, since that may itself push onto the vector.
#define PUSH(arena, vec, ...)                          \
    do {                                               \
        __typeof__(*(vec).items) pushed = __VA_ARGS__; \
        RESERVE(arena, vec, (vec).count + 1);          \
        (vec).items[(vec).count++] = pushed;           \
    } while (0)
#define APPEND(arena, vec, from, added)                     \
    do {                                                    \
        RESERVE(arena, vec, (vec).count + (added));         \
        COPY_ITEMS((vec).items + (vec).count, from, added); \
        (vec).count += (added);                             \
    } while (0)
#define LAST(vec) ((vec).items[(vec).count - 1])
#define POP(vec) ((vec).items[--(vec).count])
// Points `item` at each item in turn. The vector must not grow meanwhile.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared
#define EACH(item, vec)                                                                          \
    for (__typeof__(&*(vec).items) item = (vec).items; item && item < (vec).items + (vec).count; \
         item++)
// NOLINTEND(bugprone-macro-parentheses)
#define SORT(vec, compare)                                                                   \
    ((vec).count > 1 ? qsort((vec).items, (size_t)(vec).count, sizeof *(vec).items, compare) \
                     : (void)0)
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef VEC(int) Ints;
typedef VEC(int64_t) Longs;
typedef VEC(double) Doubles;
typedef VEC(const char *) Strings;
