#include "run/runner.h"

#include "inspect/values.h"
#include "roster/saving.h"
#include "run/events.h"
#include "run/replay.h"

bool runner_start(Runner *runner, Memory *memory, Purpose purpose) {
    FrayScript *script = runner->script;
    const Program *program = script_program_without(script, purpose, runner->reports_left_out);
    if (!program) return false;
    runner->arena = (Arena){.memory = memory};
    runner->scratch = (Arena){.memory = memory};
    runner->problems = (Problems){.arena = &runner->arena};
    runner->narrates = purpose & PURPOSE_NARRATES;
    runner->rolls_made = 0;
    runner->faces = (Longs){0};
    runner->next_entry = 0;
    runner->ruling_entry = NO_ENTRY;
    runner->turn_start = NO_ENTRY;
    runner->day_arena = (Arena){.memory = memory};
    vm_start(&runner->vm, &runner->arena, program, &script->host, script->plan.source.max_steps);
    return true;
}

void runner_release(Runner *runner) {
    arena_release(&runner->arena);
    arena_release(&runner->scratch);
    arena_release(&runner->day_arena);
}

int64_t runner_day(const Runner *runner) {
    const Model *model = runner->script->model;
    return view_variable((RunView){model, &runner->vm}, model->today);
}

// ---- Requests that need no decision. Each gives false if the run must stop. ----

static bool serve_event(Runner *runner) {
    FrayEvent event = export_event(runner);
    // The event may have been cut short, and the VM is about to stop for want of steps.
    if (!can_afford_more(runner)) return true;
    bool gives_troops = event.kind == FRAY_EVENT_CLASH && runner->journal;
    if (gives_troops && !replay_troops(runner, event.grids[0])) return false;
    send_event(runner, event);
    return true;
}

static bool serve_report(Runner *runner) {
    Vm *vm = &runner->vm;
    if (runner->report) {
        if (!runner->report(runner->context, vm)) return false;
    } else {
        const char *label = export_text(runner, vm_operand(vm, REPORT_LABEL));
        send_event(runner, (FrayEvent){FRAY_EVENT_REPORT, label,
                                       .value = report_value(&runner->scratch, vm)});
    }
    vm_charge(vm, (int64_t)BYTE_STEPS * list_count(vm_operand(vm, REPORT_TEXT)));
    return true;
}

VmStatus refuse_supplied_rolls(Vm *vm) {
    return vm_fail(vm, FAULT_MISTAKE,
                   "`rolls` fixes the dice, so it works only under `fray run` and `fray test`\n"
                   "Move it inside a `test` block.");
}

static bool serve_rolls(Runner *runner) {
    Vm *vm = &runner->vm;
    if (!runner->takes_supplied_rolls) {
        refuse_supplied_rolls(vm);
        return false;
    }
    Slot results = vm_operand(vm, 0);
    for (int i = 0; i < list_count(results); i++) {
        PUSH(&runner->arena, runner->supplied, list_items(&vm->state.heap, results)[i]);
        PUSH(&runner->arena, runner->suppliers, vm_span(vm, vm->state.pc));
    }
    return true;
}

static bool serve_roster(Runner *runner) {
    const FrayScript *script = runner->script;
    FrayEvent event;
    if (!save_armies(&runner->scratch, &script->host, script->model, &runner->vm, &event))
        return false;
    send_event(runner, event);
    return true;
}

static bool serve_statement(Runner *runner) {
    runner->statement = (int)vm_operand(&runner->vm, 0);
    if (runner->between_statements) runner->between_statements(runner->context);
    return true;
}

static bool serve(Runner *runner, Request request) {
    switch (request) {
    case REQUEST_EVENT: return serve_event(runner);
    case REQUEST_REPORT: return serve_report(runner);
    case REQUEST_ROLLS: return serve_rolls(runner);
    case REQUEST_ROSTER: return serve_roster(runner);
    case REQUEST_STATEMENT: return serve_statement(runner);
    case REQUEST_TEST:
    case REQUEST_VIEWER: return true;
    case REQUEST_ASK:
    case REQUEST_RULING: assert(false && "these are prompts");
    }
    return false;
}

static Slot answer_to(Runner *runner, Request request) {
    if (request == REQUEST_TEST) return runner->test;
    if (request != REQUEST_VIEWER) return 0;
    return text_new(&runner->vm.state.heap, runner->view, text_length(runner->view));
}

// ---- The run ----

// Runs the VM for one stretch. False if it has only made a request that has now been served.
static bool run_to_stop(Runner *runner, Stop *stop) {
    Vm *vm = &runner->vm;
    arena_reset(&runner->scratch);
    switch (vm_run(vm)) {
    case VM_DONE: *stop = STOP_DONE; return true;
    case VM_ROLL: *stop = STOP_ROLL; return true;
    case VM_INTERRUPTED: *stop = STOP_INTERRUPTED; return true;
    case VM_REQUEST: break;
    default: *stop = STOP_FAILED; return true;
    }
    Request request = vm_request(vm);
    if (request == REQUEST_ASK || request == REQUEST_RULING) {
        *stop = request == REQUEST_ASK ? STOP_QUESTION : STOP_PAUSE;
        return true;
    }
    if (!serve(runner, request)) {
        *stop = vm_fault(vm) == FAULT_NONE ? STOP_DIFFERENCE : STOP_FAILED;
        return true;
    }
    vm_answer(vm, answer_to(runner, request));
    return false;
}

Stop runner_advance(Runner *runner) {
    for (;;) {
        if (runner->stops_when_caught_up && runner_is_caught_up(runner)) return STOP_CAUGHT_UP;
        Stop stop;
        if (!run_to_stop(runner, &stop)) continue;
        if (!is_prompt(stop) && stop != STOP_DONE) return stop;
        if (stop == STOP_PAUSE) {
            runner->ruling_entry = NO_ENTRY;
            bool is_for_orders = days_to_wait(runner) > 0;
            if (is_for_orders && runner->turn_start == NO_ENTRY)
                runner->turn_start = runner->next_entry;
            if (!is_for_orders && runner->at_pause) runner->at_pause(runner->context);
        }
        if (runner_is_caught_up(runner)) return stop;
        if (!replay_entry(runner, stop)) return STOP_DIFFERENCE;
    }
}

FrayStatus runner_show(const Runner *runner, bool everything, bool explains) {
    const Vm *vm = &runner->vm;
    Runner copy = {.script = runner->script,
                   .arena.memory = runner->arena.memory,
                   .scratch.memory = runner->arena.memory,
                   .problems.arena = &copy.arena,
                   .narrates = true,
                   .context = runner->context,
                   .event = runner->event,
                   .view = runner->view};
    // The copy has the same heap, but an empty stack, and starts in a routine of its own.
    vm_start(&copy.vm, &copy.arena, vm->program, vm->host, vm->max_steps);
    State *state = &copy.vm.state;
    heap_take(&state->heap, vm->state.heap.count - state->heap.count);
    COPY_ITEMS(state->heap.items, vm->state.heap.items, vm->state.heap.count);
    state->pc = everything ? vm->program->status_entry : vm->program->sides_entry;

    Stop stop = runner_advance(&copy);
    FrayStatus status = explains ? runner_conclude(&copy, stop) : FRAY_OK;
    runner_release(&copy);
    return status;
}

FrayStatus runner_conclude(Runner *runner, Stop stop) {
    if (stop == STOP_FAILED) vm_explain(&runner->vm, &runner->problems, "");
    FrayStatus status = problems_send(&runner->problems, &runner->script->host);
    if (stop == STOP_INTERRUPTED) return FRAY_INTERRUPTED;
    return status == FRAY_OK ? FRAY_OK : FRAY_SCRIPT_ERROR;
}
