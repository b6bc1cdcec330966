/* Cuts work short. C cannot throw, so two functions of the compiled rules do it for the kernel. */
#include "kernel.h"

void fault(i32 why) {
    FUNCTION(G.raise_fault)(why);
    __builtin_trap();
}

__attribute__((noinline)) i32 catching(Function work, i32 argument) {
    /* A throw skips the code that gives C's stack back. Leaving a function that has a frame of its
       own puts that right, so this one must have one. */
    volatile i32 result = 0;
    R.fault = 0;
    result = ((i32 (*)(Function, i32))(void (*)(void))FUNCTION(G.catch_faults))(work, argument);
    return result;
}
