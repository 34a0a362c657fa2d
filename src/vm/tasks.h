// Setting a task aside, and taking it up again.
#pragma once

#include "vm/vm.h"

// Makes the innermost call that started a task return at once, with the calls inside it as a value.
void vm_suspend(Vm *vm);
// Puts those calls back, in place of the one under way.
VmStatus vm_resume(Vm *vm, Slot saved);
