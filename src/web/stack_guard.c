// Debian builds the compiler's 128-bit arithmetic with stack protection, which its wasi-libc does
// not provide.
#include <stdint.h>

__attribute__((weak)) uintptr_t __stack_chk_guard = 0x5AFE57AC;
__attribute__((weak)) void __stack_chk_fail(void) { __builtin_trap(); }
