// An error with its line, a caret and its fix.
#include "report/writers.h"

enum { WIDEST = 140, LEAD = 60 };

static const char *skip_characters(const char *text, int count) {
    while (count-- > 0 && *text)
        text_next(&text);
    return text;
}

static const char *between(Page *page, const char *start, const char *end) {
    return printable(page, text_copy(&page->scratch, start, (int)(end - start)));
}

// A very long line is shown only around the fault.
static void write_excerpt(Page *page, const FrayDiagnostic *diagnostic) {
    int hidden = diagnostic->column > WIDEST - 20 ? diagnostic->column - LEAD : 0;
    int lead = diagnostic->column - 1 - hidden;
    const char *start = skip_characters(diagnostic->line_text, hidden);
    const char *fault = skip_characters(start, lead);
    const char *end = skip_characters(start, WIDEST);
    const char *number = text_format(&page->scratch, "%5d | ", diagnostic->line);
    const char *before =
        text_format(&page->scratch, "%s%s", hidden ? "..." : "", between(page, start, fault));
    page_line(page, PIECES(styled(STYLE_DIM, number), plain(before),
                           plain(between(page, fault, end)), plain(*end ? "..." : "")));
    Buffer gutter = {.arena = &page->scratch};
    Buffer carets = {.arena = &page->scratch};
    int marked = text_width(
        page, between(page, fault, skip_characters(fault, MIN(diagnostic->length, WIDEST - lead))));
    buffer_format(&gutter, "%*s%*s", text_length(number), "| ", text_width(page, before), "");
    buffer_repeat(&carets, "^", MAX(marked, 1));
    page_line(page, PIECES(styled(STYLE_DIM, gutter.items), styled(STYLE_BAD, carets.items)));
}

void write_diagnostic(Page *page, const void *context) {
    const FrayDiagnostic *diagnostic = context;
    const char *place = *diagnostic->file
                            ? text_format(&page->scratch, "%s:%d:%d: ", diagnostic->file,
                                          diagnostic->line, diagnostic->column)
                            : "";
    page_line(page, PIECES(styled(STYLE_STRONG, place), styled(STYLE_BAD, "error: "),
                           styled(STYLE_STRONG, diagnostic->message)));
    if (*diagnostic->file) write_excerpt(page, diagnostic);
    page->depth = 1;
    page->renderer->prose(page, diagnostic->fix + strspn(diagnostic->fix, "\n"));
    page->depth = 0;
}
