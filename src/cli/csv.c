#define _GNU_SOURCE
#include "cli/csv.h"

#include "cli/host.h"
#include "cli/variations.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
static const char SEPARATORS[] = ",;\t|";

// The cells are counted on one pass and stored on the next, so that a few blocks can hold them all.
typedef struct {
    char *text;
    const char **cells;
    FrayRow *rows;
    size_t text_used;
    int cell_count, row_count, row_start;
    bool after_return;
    int row_with_break; // The first whose cell runs over a line, from 1.
} Sheet;

static void add_cell(void *bytes, size_t length, void *context) {
    Sheet *sheet = context;
    const char *text = bytes ? bytes : "";
    if (!sheet->row_with_break && strpbrk(text, "\r\n"))
        sheet->row_with_break = sheet->row_count + 1;
    if (sheet->text)
        sheet->cells[sheet->cell_count] = memcpy(sheet->text + sheet->text_used, text, length + 1);
    sheet->text_used += length + 1;
    sheet->cell_count++;
}

// Empty rows are kept, so that messages give the spreadsheet's own row numbers.
static void end_row(int terminator, void *context) {
    Sheet *sheet = context;
    int width = sheet->cell_count - sheet->row_start;
    bool second_half = terminator == '\n' && sheet->after_return && width == 0;
    sheet->after_return = terminator == '\r';
    if (second_half) return;
    if (sheet->rows)
        sheet->rows[sheet->row_count] = (FrayRow){sheet->cells + sheet->row_start, width};
    sheet->row_count++;
    sheet->row_start = sheet->cell_count;
}

static bool parse(const char *text, unsigned char separator, bool strict, Sheet *sheet) {
    struct csv_parser parser;
    csv_init(&parser,
             CSV_APPEND_NULL | CSV_REPALL_NL | (strict ? CSV_STRICT | CSV_STRICT_FINI : 0));
    csv_set_delim(&parser, separator);
    csv_set_blk_size(&parser, 1 << 20);
    bool parsed =
        csv_parse(&parser, text, strlen(text), add_cell, end_row, sheet) == strlen(text) &&
        csv_parse(&parser, "\n", 1, add_cell, end_row, sheet) == 1;
    parsed = csv_fini(&parser, add_cell, end_row, sheet) == 0 && parsed;
    csv_free(&parser);
    return parsed;
}

static const char *refuse_format(const FrayFile *file) {
    enum { MOST_BYTES = 32 << 20 };
    // An .xlsx or .ods file starts as a zip does, and an .xls with a mark of its own.
    if (file->length >= 4 &&
        (memcmp(file->text, "PK\3\4", 4) == 0 || memcmp(file->text, "\xD0\xCF\x11\xE0", 4) == 0))
        return "it is a workbook, not CSV\nIn the spreadsheet, choose Save As and then CSV UTF-8.";
    if (file->length > MOST_BYTES) return "it is larger than the limit of 32 MB";
    return is_utf8(file->text, file->length)
               ? NULL
               : "it is not UTF-8 text\nIn the spreadsheet, choose Save As and then CSV UTF-8.";
}

static Sheet read_sheet(const char *text, char separator) {
    Sheet counted = {0};
    parse(text, (unsigned char)separator, false, &counted);
    Sheet sheet = {.text = keep(malloc(counted.text_used + 1)),
                   .cells = keep(calloc((size_t)counted.cell_count + 1, sizeof(char *))),
                   .rows = keep(calloc((size_t)counted.row_count + 1, sizeof(FrayRow)))};
    parse(text, (unsigned char)separator, false, &sheet);
    return sheet;
}

// Whichever makes the start of the file most like a roster.
static char choose_separator(const char *text) {
    enum { START_BYTES = 32 << 10 };
    const char *start = keep(strndup(text, START_BYTES));
    char best = SEPARATORS[0];
    int best_likeness = INT32_MIN;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        if (separator > SEPARATORS && !strchr(start, *separator)) continue;
        Sheet sheet = read_sheet(start, *separator);
        int likeness = fray_roster_likeness(&host, (FrayGrid){sheet.rows, sheet.row_count});
        if (likeness <= best_likeness) continue;
        best = *separator;
        best_likeness = likeness;
    }
    return best;
}

void read_csv(FrayFile *file) {
    file->problem = refuse_format(file);
    if (file->problem) return;
    bool has_mark = strncmp(file->text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0;
    const char *text = file->text + (has_mark ? strlen(BYTE_ORDER_MARK) : 0);
    char separator = choose_separator(text);
    Sheet sheet = read_sheet(text, separator);
    // A stray quote is harmless within a line, but one that is left open would swallow the rows
    // after it.
    Sheet strict = {0};
    if (sheet.row_with_break && !parse(text, (unsigned char)separator, true, &strict)) {
        file->problem = formatted("a quote in row %d is not closed where its cell ends\n"
                                  "Put the whole cell in quotes, and double each quote inside it.",
                                  strict.row_count + (strict.cell_count >= strict.row_start));
        return;
    }
    *file = (FrayFile){.grid = {sheet.rows, sheet.row_count},
                       .identity = file->identity,
                       .separator = separator,
                       .windows_style = has_mark && has_ending(text, "\r\n")};
}

// A cell is quoted if it holds any separator, since a spreadsheet may split at several.
static void write_cell(FILE *stream, const char *text, bool first, char separator) {
    if (!first) (void)fputc(separator, stream);
    if (strpbrk(text, SEPARATORS) || strpbrk(text, "\"\r\n"))
        csv_fwrite(stream, text, strlen(text));
    else
        (void)fputs(text, stream);
}

char *roster_csv(const FrayEvent *roster, size_t *length) {
    FrayGrid grid = roster->grids[0];
    char *bytes = NULL;
    FILE *stream = checked(open_memstream(&bytes, length));
    // Without the mark, Excel takes UTF-8 for its local encoding.
    (void)fputs(BYTE_ORDER_MARK, stream);
    for (int row = 0; row < grid.count; row++) {
        for (int i = 0; i < grid.rows[row].count; i++)
            write_cell(stream, grid.rows[row].cells[i], i == 0, roster->text[0]);
        (void)fputs("\r\n", stream);
    }
    return checked(fclose(stream) == 0 ? bytes : NULL);
}

// ---- Odds ----

// It may go to a terminal as well as a spreadsheet, and must stay text in both.
static void write_text_cell(FILE *stream, const char *text, bool first, bool may_be_guarded) {
    char *cell = checked(malloc(strlen(text) + 2));
    (void)sprintf(cell, "%s%s", may_be_guarded && fray_spreadsheet_would_change(text) ? "'" : "",
                  text);
    // Control characters go: those of ASCII, and U+0080 to U+009F, which take two bytes.
    for (unsigned char *c = (unsigned char *)cell; *c; c++) {
        if (c[0] == 0xC2 && c[1] < 0xA0) c[0] = c[1] = '?';
        if ((*c < ' ' && *c != '\n') || *c == 0x7F) *c = '?';
    }
    write_cell(stream, cell, first, ',');
    free(cell);
}

// A param's value that is a plain number or a truth should be one in the spreadsheet too.
static bool is_plain_setting(const char *text) {
    char *end;
    (void)strtod(text, &end);
    bool is_number = end > text && (!*end || strcmp(end, "%") == 0);
    return is_number || strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
}

static void write_value(FILE *stream, const FrayValue *value) {
    if (value->kind == FRAY_NUMBER)
        (void)fprintf(stream, ",%.15g", (double)value->numerator / (double)value->denominator);
    else
        write_text_cell(stream, value->kind == FRAY_ENUM ? value->text : value->shown, false,
                        value->kind == FRAY_STRING);
}

static void write_outcome(FILE *stream, const FrayStudy *study, int index,
                          const FrayDistribution *report, const FrayOutcome *outcome) {
    int each = study->settings_each;
    const FraySetting *varied = settings_of_result(study, index);
    for (int i = 0; i < each; i++) {
        const char *setting = varied[i].value;
        write_text_cell(stream, setting, i == 0, !is_plain_setting(setting));
    }
    if (study->versus) write_cell(stream, index % 2 ? "with" : "without", each == 0, ',');
    write_text_cell(stream, report->label, each == 0 && !study->versus, true);
    write_value(stream, &outcome->value);
    (void)fprintf(stream, ",%.15g,%.6g,%.15g,%s\n", outcome->probability, outcome->margin,
                  report->per_run, study->results[index].exact ? "exact" : "sampled");
}

void write_odds_csv(const FrayStudy *study) {
    char *bytes = NULL;
    size_t length = 0;
    FILE *stream = checked(open_memstream(&bytes, &length));
    for (int i = 0; i < study->settings_each; i++)
        (void)fprintf(stream, "%s,", study->settings[i].name);
    (void)fprintf(stream, "%sreport,value,probability,margin,per_run,method\n",
                  study->versus ? "house_rule," : "");
    for (int index = 0; index < study->result_count; index++) {
        const FrayResult *result = &study->results[index];
        for (int k = 0; k < result->report_count; k++) {
            const FrayDistribution *report = &result->reports[k];
            for (int i = 0; i < report->outcome_count; i++)
                write_outcome(stream, study, index, report, &report->outcomes[i]);
        }
    }
    checked(fclose(stream) == 0 ? bytes : NULL);

    // Excel needs the mark for anything but ASCII. It is left off otherwise, since many programs
    // trip on it.
    size_t ascii = 0;
    while (bytes[ascii] > 0)
        ascii++;
    if (ascii < length) write_bytes(stdout, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK));
    write_bytes(stdout, bytes, length);
    free(bytes);
}
