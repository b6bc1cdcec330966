/* Notes what the lab wants to know of a game as it is played. */
#include "machine.h"

/* After an instruction that may change a score, or that begins a turn. */
EXPORT void traced(i32 pc) { (void)pc; }
