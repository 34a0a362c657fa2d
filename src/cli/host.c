#define _GNU_SOURCE
#include "cli/host.h"

#include "cli/sources.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utf8proc.h>

void (*divert_diagnostics)(const FrayDiagnostic *diagnostic);
void (*before_diagnostics)(void);
void (*on_poll)(void);

static atomic_bool interrupted;
static atomic_int output_error;
static bool outlasts_output;
static void **kept;
static size_t kept_count;

void *checked(void *block) {
    if (block) return block;
    (void)fputs("error: the computer has run out of memory\n", stderr);
    _exit(EXIT_SCRIPT);
}

void *keep(void *block) {
    if ((kept_count & (kept_count - 1)) == 0)
        kept = checked(realloc((void *)kept, sizeof *kept * (2 * kept_count + 1)));
    return kept[kept_count++] = checked(block);
}

void free_kept(void) {
    while (kept_count > 0)
        free(kept[--kept_count]);
    free((void *)kept);
    kept = NULL;
}

char *formatted(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) text = NULL;
    va_end(arguments);
    return keep(text);
}

bool has_ending(const char *text, const char *ending) {
    return strlen(text) >= strlen(ending) &&
           strcasecmp(text + strlen(text) - strlen(ending), ending) == 0;
}

bool is_utf8(const char *bytes, size_t length) {
    return !memchr(bytes, '\0', length) &&
           utf8proc_decompose((const uint8_t *)bytes, (utf8proc_ssize_t)length, NULL, 0, 0) >= 0;
}

const char *composed(const char *text) {
    const char *at = text;
    while (*at > 0)
        at++;
    return *at && is_utf8(text, strlen(text)) ? keep(utf8proc_NFC((const uint8_t *)text)) : text;
}

const char *for_shell(const char *word) {
    if (!word[strcspn(word, " \t'\"\\$`&|;<>()*?[]{}#~!")]) return word;
    const char *quoted = "'";
    for (; *word; word++)
        quoted = *word == '\'' ? formatted("%s'\\''", quoted) : formatted("%s%c", quoted, *word);
    return formatted("%s'", quoted);
}

static bool uses_color(FILE *stream) {
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

void write_bytes(void *stream, const char *bytes, size_t length) {
    if (stream == stdout && output_error) return;
    if (fwrite(bytes, 1, length, stream) < length && stream == stdout) output_error = errno;
}

// The command writes JSON and CSV itself, and anything beside them is plain text.
static FrayFormat page_format(Format format) {
    switch (format) {
    case FORMAT_MARKDOWN: return FRAY_MARKDOWN;
    case FORMAT_HTML: return FRAY_HTML;
    default: return FRAY_TEXT;
    }
}

FrayOutput standard_output(Format format) {
    return (FrayOutput){stdout, write_bytes, page_format(format), uses_color(stdout)};
}

void flush_output(void) {
    if (fflush(stdout) != 0 && !output_error) output_error = errno;
}

static void diagnose(void *context, const FrayDiagnostic *diagnostic) {
    (void)context;
    if (before_diagnostics) before_diagnostics();
    flush_output();
    if (divert_diagnostics)
        divert_diagnostics(diagnostic);
    else if (fray_write_diagnostic(
                 &host, diagnostic,
                 &(FrayOutput){stderr, write_bytes, FRAY_TEXT, uses_color(stderr)}) != FRAY_OK)
        checked(NULL);
}

void complain(const char *format, ...) {
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&message, format, arguments) < 0) message = NULL;
    va_end(arguments);
    char *fix = strchr(checked(message), '\n');
    if (fix) *fix++ = '\0';
    diagnose(NULL, &(FrayDiagnostic){
                       .file = "", .message = message, .fix = fix ? fix : "", .line_text = ""});
    free(message);
}

// It goes through a log, which makes a file's name safe for a terminal.
void remark(const char *text) {
    flush_output();
    FrayLog *log =
        checked(fray_log_open(&host, &(FrayOutput){stderr, write_bytes, FRAY_TEXT, false}, ""));
    log_line(log, text);
    fray_log_close(log);
}

void log_line(FrayLog *log, const char *text) {
    fray_log_event(log, &(FrayEvent){FRAY_EVENT_LINE, text, "", .grids = NULL});
}

static bool should_stop(void *context) {
    (void)context;
    if (on_poll) on_poll();
    return interrupted || (output_error && !(outlasts_output && output_error == EPIPE));
}

static int width_of(uint32_t character) { return utf8proc_charwidth((utf8proc_int32_t)character); }
static uint32_t lowercase_of(uint32_t character) {
    return (uint32_t)utf8proc_tolower((utf8proc_int32_t)character);
}

const FrayHost host = {.load = load_for_script,
                       .diagnose = diagnose,
                       .interrupted = should_stop,
                       .width = width_of,
                       .lowercase = lowercase_of};

static void note_interruption(int signal) {
    (void)signal;
    interrupted = true;
}

void host_start(void) {
    // These would kill the command part-way through a write. Ignored, they come back as errors from
    // it.
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interruption}, NULL);
    (void)atexit(free_kept);
#if defined(M_TOP_PAD) && defined(MADV_HUGEPAGE)
    // Faulting memory in a page at a time, and handing it back between passes, would be a third of
    // a short run.
    enum { HUGE_PAGE = 2 << 20 };
    mallopt(M_TOP_PAD, 4 * HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, 8 * HUGE_PAGE);
    mallopt(M_MMAP_THRESHOLD, 2 * HUGE_PAGE);
    char *start = keep(malloc(1));
    size_t to_boundary = -(uintptr_t)start % HUGE_PAGE;
    // The advice comes first, as it is too late for a huge page once anything in it has been
    // touched.
    madvise(start + to_boundary, (size_t)2 * HUGE_PAGE, MADV_HUGEPAGE);
    keep(malloc(to_boundary + 1));
#endif
}

bool was_interrupted(void) { return interrupted; }
void clear_interruption(void) { interrupted = false; }
void outlast_closed_output(void) { outlasts_output = true; }

int finish_output(int status) {
    before_diagnostics = NULL;
    divert_diagnostics = NULL;
    flush_output();
    if (interrupted && (status == EXIT_INTERRUPTED || output_error == EINTR)) {
        (void)fputs("\nStopped.\n", stderr);
        // A shell leaves its loop only if the command was killed by the signal, and not if it
        // merely exits.
        (void)signal(SIGINT, SIG_DFL);
        (void)raise(SIGINT);
        return EXIT_INTERRUPTED;
    }
    // A reader that has seen enough, as `head` has, is no fault of anyone's.
    if (!output_error || output_error == EPIPE) return status == EXIT_INTERRUPTED ? 0 : status;
    complain("cannot write the output: %s", strerror(output_error));
    return EXIT_SCRIPT;
}

int exit_status(FrayStatus status) {
    switch (status) {
    case FRAY_OK: return 0;
    case FRAY_SETTING_ERROR: return EXIT_USAGE;
    case FRAY_INTERRUPTED: return EXIT_INTERRUPTED;
    default: return EXIT_SCRIPT;
    }
}
