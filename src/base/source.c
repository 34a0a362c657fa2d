#include "base/source.h"

#include "base/limits.h"

#include <stdlib.h>

static bool ends_line(const char *at) { return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n'); }

static int line_start(Span span) {
    int start = span.start;
    while (start > 0 && !ends_line(span.source->text + start - 1))
        start--;
    return start;
}

static int line_number(Span span) {
    int line = 1;
    for (int i = 0; i < span.start; i++)
        line += ends_line(span.source->text + i);
    return line;
}

const char *span_text(Arena *arena, Span span) {
    return span.source ? text_copy(arena, span.source->text + span.start, span.end - span.start)
                       : "";
}

const char *span_excerpt(Arena *arena, Span span) {
    enum { LONGEST = 60 };
    if (!span.source) return "";
    Buffer excerpt = {.arena = arena};
    const char *at = span.source->text + span.start;
    const char *end = span.source->text + span.end;
    while (at < end && excerpt.count < LONGEST) {
        const char *start = at;
        text_next(&at);
        if (!text_space(start))
            buffer_bytes(&excerpt, start, (int)(at - start));
        else if (excerpt.count > 0 && LAST(excerpt) != ' ')
            buffer_add(&excerpt, " ");
    }
    if (at < end) buffer_add(&excerpt, "...");
    return buffer_text(&excerpt);
}

const char *span_place(Arena *arena, Span span) {
    return span.source ? text_format(arena, "%s:%d", span.source->name, line_number(span)) : "";
}

Span span_whole_line(Span span) {
    int start = line_start(span);
    return (Span){span.source, start, start + (int)strcspn(span.source->text + start, "\r\n")};
}

const char *span_line(Arena *arena, Span span) { return span_text(arena, span_whole_line(span)); }

int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

const char *source_basename(const Source *source) {
    return source->name + folder_length(source->name);
}

bool problems_full(const Problems *problems) { return problems->list.count >= MAX_ERRORS; }

void problem_vformat(Problems *problems, Span span, const char *format, va_list arguments) {
    if (problems_full(problems)) return;
    // Text that is checked twice, as with `like`, is still only wrong once.
    EACH (known, problems->list) {
        if (span.source && known->span.source == span.source && known->span.start == span.start)
            return;
    }
    Buffer message = {.arena = problems->arena};
    buffer_vformat(&message, format, arguments);
    char *line_end = strchr(message.items, '\n');
    if (line_end) *line_end = '\0';
    PUSH(problems->arena, problems->list,
         {span, message.items, line_end ? line_end + 1 : "", problems->list.count});
}

void problem_at(Problems *problems, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    problem_vformat(problems, span, format, arguments);
    va_end(arguments);
}

static int by_place(const void *left, const void *right) {
    const Problem *a = left;
    const Problem *b = right;
    int file_a = a->span.source ? a->span.source->number : -1;
    int file_b = b->span.source ? b->span.source->number : -1;
    if (file_a != file_b) return ORDER(file_a, file_b);
    return a->span.start != b->span.start ? ORDER(a->span.start, b->span.start)
                                          : ORDER(a->number, b->number);
}

static FrayDiagnostic describe(Arena *arena, const Problem *problem) {
    FrayDiagnostic diagnostic = {
        .file = "", .message = problem->message, .fix = problem->fix, .line_text = ""};
    Span span = problem->span;
    if (!span.source) return diagnostic;
    const char *at = span.source->text + span.start;
    int start = line_start(span);
    int rest = (int)strcspn(at, "\r\n");
    diagnostic.file = span.source->name;
    diagnostic.line = line_number(span);
    diagnostic.column = text_characters(span.source->text + start, span.start - start) + 1;
    diagnostic.length = text_characters(at, MIN(span.end - span.start, rest));
    diagnostic.line_text = span_line(arena, span);
    return diagnostic;
}

FrayStatus problems_send(Problems *problems, const FrayHost *host) {
    FrayStatus status = FRAY_OK;
    SORT(problems->list, by_place);
    EACH (problem, problems->list) {
        bool in_setting = problem->span.source && problem->span.source->kind == SOURCE_SETTING;
        if (status != FRAY_SCRIPT_ERROR)
            status = in_setting ? FRAY_SETTING_ERROR : FRAY_SCRIPT_ERROR;
        FrayDiagnostic diagnostic = describe(problems->arena, problem);
        if (host->diagnose) host->diagnose(host->context, &diagnostic);
    }
    if (problems_full(problems) && host->diagnose) {
        const char *message =
            text_format(problems->arena, "Fray stops looking after %d errors", MAX_ERRORS);
        host->diagnose(
            host->context,
            &(FrayDiagnostic){.file = "",
                              .message = message,
                              .fix = "There may be more. Put these right, and try again.",
                              .line_text = ""});
    }
    problems->list.count = 0;
    return status;
}
