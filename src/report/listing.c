// `fray rules`: everything that can be used or overridden, read from the declarations themselves.
// The manual's reference pages are this same listing, in Markdown.
#include "check/calls.h"
#include "check/table_rows.h"
#include "report/writers.h"

typedef struct {
    Page *page;
    const FrayScript *script;
    const Model *model;
    const char *name; // The one name that was asked for, or NULL for the whole listing.
    bool shows_core;
    Strings rulings;
} Lister;

static const char *source_text(const Lister *lister, const Node *node) {
    return span_text(&lister->page->scratch, node->span);
}

static bool is_public(const char *name) {
    return name && name[0] != '_' && !text_starts(name, "core_");
}

// A library rule with no `##` comment is there for another module to call. Scripts can call it too,
// but it is shown only when it is asked for by name.
static bool is_plumbing(const Symbol *symbol) {
    if (symbol->kind != SYMBOL_RULE) return false;
    EACH (layer, symbol->layers) {
        if (layer->node->documentation || !span_in_library(layer->node->span)) return false;
    }
    return true;
}

// `changed` is whether it has an override or a hook, which brings in even one of the core's.
static bool is_listed(const Lister *lister, const char *name, const Node *node, bool changed) {
    if (!is_public(name)) return false;
    if (lister->name) return text_equal(name, lister->name);
    return lister->shows_core || changed || (node && !span_in_core(node->span));
}

static const char *trimmed(Page *page, const char *start, const char *end) {
    int length = end ? (int)(end - start) : text_length(start);
    return text_trim(&page->scratch, text_copy(&page->scratch, start, length));
}

// Rulings are gathered at the end. Each is a paragraph that starts "Ruling:", with the example
// after it.
static void write_documentation(Lister *lister, const char *name, const char *text) {
    static const char MARK[] = "Ruling:";
    Page *page = lister->page;
    if (!text) return;
    const char *ruling = lister->name ? NULL : strstr(text, MARK);
    if (!ruling) page->renderer->prose(page, text);
    if (ruling && ruling > text) page->renderer->prose(page, trimmed(page, text, ruling));
    while (ruling) {
        const char *start = ruling + strlen(MARK);
        ruling = strstr(start, MARK);
        const char *entry =
            text_format(&page->arena, "`%s`: %s", name, trimmed(page, start, ruling));
        PUSH(&page->arena, lister->rulings, entry);
    }
}

static const char *one_line(const Lister *lister, const char *text) {
    Buffer line = {.arena = &lister->page->scratch};
    for (; *text; text++) {
        bool space = *text == ' ' || *text == '\n' || *text == '\r';
        if (!space || (line.count && LAST(line) != ' ')) buffer_bytes(&line, space ? " " : text, 1);
    }
    return buffer_text(&line);
}

static void write_signature(Lister *lister, const char *signature) {
    Page *page = lister->page;
    page->gap = true;
    if (page->output.format == FRAY_MARKDOWN)
        page->renderer->prose(page,
                              text_format(&page->scratch, "`%s`", one_line(lister, signature)));
    else
        page_line(page, PIECES(styled(STYLE_STRONG, one_line(lister, signature))));
}

static void add_parameters(Buffer *text, const Symbol *symbol) {
    int first = hidden_parameters(symbol);
    for (int i = first; i < symbol->parameters.count; i++) {
        const Parameter *parameter = &symbol->parameters.items[i];
        buffer_format(text, "%s%s: %s", i == first ? "(" : ", ", parameter->name,
                      parameter->type->name);
        if (parameter->fallback) buffer_format(text, " = %s", default_text(text->arena, parameter));
    }
    if (symbol->parameters.count > first) buffer_add(text, ")");
    const Type *result = symbol->layers.items[0].body->result;
    if (has_value(result)) buffer_format(text, " -> %s", result->name);
}

// Whether a rule's formula is short enough to stand beside its name, and means something there.
static bool has_brief_formula(const Lister *lister, const Symbol *symbol) {
    enum { LONGEST_FORMULA = 50 };
    const Node *value = symbol_node(symbol)->value;
    bool is_overridden = symbol->layers.count > 1;
    if (symbol->kind != SYMBOL_RULE || value->kind == NODE_BLOCK || is_overridden) return false;
    const char *formula = source_text(lister, value);
    bool uses_hidden_names = formula[0] == '_' || strstr(formula, "core_");
    return text_length(formula) <= LONGEST_FORMULA && !uses_hidden_names;
}

static const char *signature_of(const Lister *lister, const Symbol *symbol) {
    Buffer text = {.arena = &lister->page->scratch};
    const Node *node = symbol_node(symbol);
    if (symbol->kind == SYMBOL_BUILT_IN)
        return text_format(text.arena, "%s(%s)", symbol->name, built_in_signature(symbol));
    if (symbol->kind == SYMBOL_PARAM || symbol->kind == SYMBOL_MODIFIER ||
        symbol->kind == SYMBOL_TYPE)
        return source_text(lister, node);

    if (node->is_fixed) buffer_add(&text, "fixed ");
    if (node->is_narration) buffer_add(&text, "narration ");
    if (node->is_order) buffer_add(&text, "order ");
    buffer_format(&text, "%s %s", symbol_kind_name(symbol->kind), symbol->name);
    if (symbol->kind != SYMBOL_TACTIC) add_parameters(&text, symbol);
    bool has_label = node->label && !text_equal(source_text(lister, node->label), "\"\"");
    if (has_label) buffer_format(&text, " %s", source_text(lister, node->label));
    if (has_brief_formula(lister, symbol))
        buffer_format(&text, " = %s", source_text(lister, node->value));
    return text.items;
}

static Piece value_cell(const Lister *lister, const Node *value) {
    return plain(value ? one_line(lister, source_text(lister, value)) : "");
}

// Each value goes under its field's name, whether the row gave it by position or by name. A field
// that the row leaves out has its default or, in an override, stays as it was.
static void add_record_cells(Lister *lister, Table *table, const Type *record, const Row *row,
                             bool is_override) {
    EACH (each, record->fields) {
        const Field *field = *each;
        if (!field->name) continue;
        const Node *value = row->cells[field->position].node;
        if (!value && !is_override) value = field->node->value;
        table_cell(lister->page, table, value_cell(lister, value));
    }
}

static void write_rows(Lister *lister, Symbol *symbol, int layer) {
    Page *page = lister->page;
    const Type *result = symbol->layers.items[0].body->result;
    Table table = {.has_header = result->kind == TYPE_RECORD};
    if (table.has_header) {
        table_row(page, &table, PIECES(plain("")));
        EACH (field, result->fields) {
            if ((*field)->name) table_cell(page, &table, plain((*field)->name));
        }
    }
    const Rows *rows = rows_of(lister->script->checker, symbol, layer);
    EACH (row, rows->written) {
        table_row(page, &table, PIECES(styled(STYLE_ACCENT, row->label)));
        if (row->cells)
            add_record_cells(lister, &table, result, row, layer > 0);
        else
            table_cell(page, &table, value_cell(lister, row->whole.node));
    }
    page_table(page, &table);
}

static const char *origin_of(const Lister *lister, const Node *node) {
    if (!span_in_library(node->span)) return span_place(&lister->page->scratch, node->span);
    return node->span.source->name + strlen("stdlib/");
}

static void write_override(Lister *lister, Symbol *symbol, int layer) {
    Page *page = lister->page;
    const Node *node = symbol->layers.items[layer].node;
    enum { LONGEST_QUOTED = 120 };
    const char *text = source_text(lister, node);
    const char *origin = origin_of(lister, node);
    bool is_brief = text_length(text) <= LONGEST_QUOTED && !strchr(text, '\n');
    if (is_brief && symbol->kind != SYMBOL_TABLE)
        page->renderer->prose(page,
                              text_format(&page->scratch, "Overridden by %s: `%s`", origin, text));
    else
        page->renderer->prose(page, text_format(&page->scratch, "Overridden by %s.", origin));
    write_documentation(lister, symbol->name, node->documentation);
    if (symbol->kind == SYMBOL_TABLE) write_rows(lister, symbol, layer);
}

// Asked for by name, a rule shows its steps, since they are what an override starts from.
static void write_steps(Lister *lister, const Node *node) {
    Page *page = lister->page;
    Buffer example = {.arena = &page->scratch};
    buffer_add(&example, "\n    ");
    for (const char *at = source_text(lister, node); *at; at++) {
        buffer_bytes(&example, at, 1);
        if (*at == '\n') buffer_add(&example, "    ");
    }
    page->renderer->prose(page, example.items);
}

static void write_symbol(Lister *lister, Symbol *symbol) {
    Page *page = lister->page;
    const Node *node = symbol_node(symbol);
    bool has_steps =
        lister->name && (symbol->kind == SYMBOL_RULE || symbol->kind == SYMBOL_ACTION ||
                         symbol->kind == SYMBOL_TACTIC);
    write_signature(lister, signature_of(lister, symbol));
    page->depth++;
    write_documentation(lister, symbol->name,
                        node ? node->documentation : built_in_documentation(symbol));
    if (lister->name && node)
        page->renderer->prose(page, text_format(&page->scratch, "Declared at %s.",
                                                span_place(&page->scratch, node->span)));
    if (symbol->kind == SYMBOL_TABLE) write_rows(lister, symbol, 0);
    for (int layer = 0; layer < symbol->layers.count; layer++) {
        if (layer > 0) write_override(lister, symbol, layer);
        if (has_steps) write_steps(lister, symbol->layers.items[layer].node);
    }
    EACH (hook, symbol->hooks)
        page->renderer->prose(page, text_format(&page->scratch, "Has a hook, `%s`, from %s.",
                                                (*hook)->name, origin_of(lister, (*hook)->node)));
    page->depth--;
}

static const char *field_signature(const Lister *lister, const Field *field) {
    Buffer text = {.arena = &lister->page->scratch};
    const Node *node = field->node;
    buffer_format(&text, "%s: %s", field->name, field->is_day ? "Day" : field->type->name);
    bool has_written_value = node->value && node->span.source->kind != SOURCE_ROSTER;
    if (has_written_value)
        buffer_format(&text, " %s %s", node->is_worked_out ? "=>" : "=",
                      source_text(lister, node->value));
    return text.items;
}

static const char *record_documentation(const Model *model, const Type *type) {
    EACH (symbol, model->symbols) {
        const Node *node = symbol_node(*symbol);
        if ((*symbol)->kind == SYMBOL_TYPE && (*symbol)->type == type && node)
            return node->documentation;
    }
    return NULL;
}

static void write_fields(Lister *lister, const Type *type) {
    Page *page = lister->page;
    bool is_asked_for = lister->name && text_equal(lister->name, type->name);
    const char *about = record_documentation(lister->model, type);
    bool headed = false;
    EACH (each, type->fields) {
        const Field *field = *each;
        if (!is_public(field->name)) continue;
        if (!is_asked_for && !is_listed(lister, field->name, field->node, false)) continue;
        if (!headed) {
            page->renderer->heading(page, 2,
                                    text_format(&page->scratch, "Fields of %s", type->name));
            write_documentation(lister, type->name, about);
        }
        headed = true;
        write_signature(lister, field_signature(lister, field));
        page->depth++;
        // In a record that is written on one line, every field carries the record's own comment.
        if (field->node->documentation != about)
            write_documentation(lister, field->name, field->node->documentation);
        page->depth--;
    }
}

static void write_kind(Lister *lister, SymbolKind kind, const char *heading) {
    bool headed = lister->name != NULL;
    EACH (each, lister->model->symbols) {
        Symbol *symbol = *each;
        if (symbol->kind != kind) continue;
        // Records are listed by their fields.
        if (kind == SYMBOL_TYPE && symbol->type->kind != TYPE_ENUM) continue;
        if (is_plumbing(symbol) && !lister->name) continue;
        bool changed = symbol->layers.count > 1 || symbol->hooks.count > 0;
        if (!is_listed(lister, symbol->name, symbol_node(symbol), changed)) continue;
        if (!headed) lister->page->renderer->heading(lister->page, 2, heading);
        headed = true;
        write_symbol(lister, symbol);
        arena_reset(&lister->page->scratch);
    }
}

// The `##` lines at the very top of a file, if a blank line parts them from what follows.
static const char *file_documentation(Page *page, const Source *source) {
    Buffer text = {.arena = &page->scratch};
    const char *at = source->text;
    for (; text_starts(at, "##"); at += *at == '\n') {
        at += 2 + (at[2] == ' ');
        buffer_format(&text, "%.*s\n", (int)strcspn(at, "\r\n"), at);
        at += strcspn(at, "\n");
    }
    return *at == '\n' || *at == '\r' ? buffer_text(&text) : "";
}

// The script or the module that was named on the command line.
static const Source *subject_of(const FrayScript *script) {
    const Model *model = script->model;
    const Source *subject = LAST(model->loader->units)->source;
    EACH (unit, model->loader->units) {
        const Source *source = (*unit)->source;
        if (source->kind == SOURCE_SCRIPT && text_equal(source->name, script->plan.source.path))
            subject = source;
    }
    EACH (unit, model->loader->units) {
        if ((*unit)->module && text_equal((*unit)->module, script->plan.source.path))
            subject = (*unit)->source;
    }
    return subject;
}

void write_listing(Page *page, const void *context) {
    const Listing *listing = context;
    const Model *model = listing->script->model;
    const Source *subject = subject_of(listing->script);
    Lister lister = {page, listing->script, model, listing->name,
                     .shows_core = subject == model->loader->core->source};
    page_begin(page, listing->script->plan.source.path);
    if (!listing->name && page->output.format != FRAY_HTML)
        page->renderer->heading(page, 1, listing->script->plan.source.path);
    if (!listing->name) page->renderer->prose(page, file_documentation(page, subject));
    write_kind(&lister, SYMBOL_PARAM, "Params");
    EACH (type, model->records) {
        if (is_public((*type)->name)) write_fields(&lister, *type);
    }
    write_fields(&lister, model->modifier);
    static const struct {
        SymbolKind kind;
        const char *heading;
    } sections[] = {{SYMBOL_TYPE, "Enums"},       {SYMBOL_MODIFIER, "Modifiers"},
                    {SYMBOL_TACTIC, "Tactics"},   {SYMBOL_ACTION, "Actions"},
                    {SYMBOL_TABLE, "Tables"},     {SYMBOL_RULE, "Rules"},
                    {SYMBOL_BUILT_IN, "Built in"}};
    for (int i = 0; i < LENGTH(sections); i++)
        write_kind(&lister, sections[i].kind, sections[i].heading);
    if (lister.rulings.count) page->renderer->heading(page, 2, "Rulings, and how to change them");
    EACH (ruling, lister.rulings) {
        page->gap = true;
        page->renderer->prose(page, *ruling);
    }
    page->gap = true;
    if (!listing->name && !lister.shows_core)
        page->renderer->prose(page, "`fray rules core` lists what every script has.");
}

static bool has_entry(const Symbol *symbol) {
    if (symbol->kind == SYMBOL_VARIABLE || !is_public(symbol->name)) return false;
    if (symbol->kind != SYMBOL_TYPE) return true;
    return symbol->type->kind == TYPE_ENUM || symbol->type->kind == TYPE_RECORD;
}

bool can_list(const Model *model, const char *name, const char **near) {
    Speller speller = {.word = name};
    EACH (symbol, model->symbols) {
        if (!has_entry(*symbol)) continue;
        if (text_equal((*symbol)->name, name)) return true;
        speller_offer(&speller, (*symbol)->name);
    }
    EACH (field, model->fields) {
        if (!is_public((*field)->name) || !is_public((*field)->owner->name) ||
            (*field)->owner == model->tactic)
            continue;
        if (text_equal((*field)->name, name)) return true;
        speller_offer(&speller, (*field)->name);
    }
    *near = speller.best;
    return false;
}
