// The room that a stretch works in.
#pragma once

#include "odds/worlds/stretch.h"

// Room for what lasts no longer than the stretch. It is cleared.
void *take_room(Stretch *stretch, size_t size);
#define ROOM_FOR(stretch, Type, count) ((Type *)take_room(stretch, sizeof(Type) * (size_t)(count)))
// Moves the worlds to fresh room, and lets go of the rest.
void sweep_scratch(Stretch *stretch, Worlds *waiting, Worlds *ended);
// The one lasting copy of these bytes.
const void *share_bytes(Stretch *stretch, const void *bytes, size_t size);
