/* Notes what the lab wants to know of a game as it is played, as `tracing/tracer.py` does. */
#ifndef TRACING_H
#define TRACING_H

#include "machine.h"

/* Before set-up. Clears the figures of `record`, a Tracing, and from now on adds to them. */
void start_tracing(i32 record);
/* At each decision, first one and then the other. */
void trace_offer(const Move *offered, i32 count);
void trace_choice(Move chosen);
void finish_tracing(void);

/* What runs between these two is only tried out, and so leaves no trace. */
void pause_tracing(void);
void resume_tracing(void);

#endif
