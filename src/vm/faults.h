// The interpreter's slow paths. Each expects the VM's state to be up to date.
#pragma once

#include "vm/vm.h"

// Settles the steps spent, and checks the limits. `from_pc` is the jump or call that asked. VM_DONE
// means "go on".
VmStatus vm_poll(Vm *vm, int from_pc, bool may_collect);
VmStatus vm_fail_on_none(Vm *vm);
// Makes room for more calls. VM_DONE means "go on".
VmStatus vm_grow_stack(Vm *vm);
