// Telling values apart by what they are, and not by where they lie in the heap.
#pragma once

#include "program/heap.h"

// Equal values, and only they, have equal keys. It is made in the heap's scratch buffer.
const Buffer *value_key(Heap *heap, SlotKind kind, Slot value);
