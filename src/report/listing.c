// `fray rules`: everything that can be used or overridden, read from the declarations themselves.
// The manual's reference pages are this same listing, in Markdown.
#include "report/writers.h"

typedef struct {
    Page *page;
    const FrayScript *script;
    const Model *model;
    const char *name;
    bool shows_core;
    Strings rulings;
} Lister;

static const char *source_text(const Lister *lister, const Node *node) {
    return span_text(&lister->page->scratch, node->span);
}
static bool is_public(const char *name) {
    return name && name[0] != '_' && !text_starts(name, "core_");
}

static bool is_listed(const Lister *lister, const char *name, const Node *node, bool changed) {
    if (!is_public(name)) return false;
    if (lister->name) return text_equal(name, lister->name);
    return lister->shows_core || changed || (node && !span_in_core(node->span));
}

// Rulings are gathered at the end. Each is a paragraph that starts "Ruling:", with the example
// after it.
static void write_documentation(Lister *lister, const char *name, const char *text) {
    Page *page = lister->page;
    const char *ruling = text && !lister->name ? strstr(text, "Ruling:") : NULL;
    if (text && text != ruling)
        page->renderer->prose(page, ruling
                                        ? text_trim(&page->scratch, text_copy(&page->scratch, text,
                                                                              (int)(ruling - text)))
                                        : text);
    while (ruling) {
        ruling += strlen("Ruling:");
        const char *next = strstr(ruling, "Ruling:");
        PUSH(&page->arena, lister->rulings,
             text_format(&page->arena, "`%s`: %s", name,
                         text_trim(&page->scratch,
                                   text_copy(&page->scratch, ruling,
                                             next ? (int)(next - ruling) : text_length(ruling)))));
        ruling = next;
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

static void add_parameters(const Lister *lister, Buffer *text, const Symbol *symbol) {
    int first = symbol->kind == SYMBOL_ACTION;
    for (int i = first; i < symbol->parameters.count; i++) {
        const Parameter *parameter = &symbol->parameters.items[i];
        buffer_format(text, "%s%s: %s", i == first ? "(" : ", ", parameter->name,
                      parameter->type->name);
        if (parameter->fallback)
            buffer_format(text, " = %s", source_text(lister, parameter->fallback->node->value));
    }
    if (symbol->parameters.count > first) buffer_add(text, ")");
    const Type *result = symbol->layers.items[0].body->result;
    if (has_value(result)) buffer_format(text, " -> %s", result->name);
}

static const char *signature_of(const Lister *lister, const Symbol *symbol) {
    Buffer text = {.arena = &lister->page->scratch};
    const Node *node = symbol_node(symbol);
    if (symbol->kind == SYMBOL_BUILT_IN)
        return text_format(text.arena, "%s(%s)", symbol->name, built_in_signature(symbol));
    if (symbol->kind == SYMBOL_PARAM || symbol->kind == SYMBOL_MODIFIER ||
        symbol->kind == SYMBOL_TYPE)
        return source_text(lister, node);
    buffer_format(&text, "%s %s", symbol_kind_name(symbol->kind), symbol->name);
    if (symbol->kind != SYMBOL_TACTIC) add_parameters(lister, &text, symbol);
    if (node->label) buffer_format(&text, " %s", source_text(lister, node->label));
    bool brief = symbol->kind == SYMBOL_RULE && node->value->kind != NODE_BLOCK &&
                 node->value->span.end - node->value->span.start <= 50;
    if (brief && !strstr(source_text(lister, node->value), "core_") &&
        source_text(lister, node->value)[0] != '_')
        buffer_format(&text, " = %s", source_text(lister, node->value));
    return text.items;
}

static void write_rows(Lister *lister, Symbol *symbol, int layer) {
    Page *page = lister->page;
    const Type *result = symbol->layers.items[0].body->result;
    Table table = {.has_header = result->kind == TYPE_RECORD && layer == 0};
    if (table.has_header) table_row(page, &table, PIECES(plain("")));
    for (int i = 0; table.has_header && i < result->fields.count; i++) {
        if (result->fields.items[i]->name)
            table_cell(page, &table, plain(result->fields.items[i]->name));
    }
    TableLines lines = table_lines(lister->script->checker, symbol, layer);
    EACH (line, lines) {
        table_row(page, &table, PIECES(styled(STYLE_ACCENT, line->keys)));
        const Node *value = line->values;
        for (int i = 0; i < line->value_count; i++, value = value->next)
            table_cell(page, &table, plain(one_line(lister, source_text(lister, value))));
    }
    page_table(page, &table);
}

static const char *origin_of(const Lister *lister, const Node *node) {
    return span_in_library(node->span) ? source_basename(node->span.source)
                                       : span_place(&lister->page->scratch, node->span);
}

static void write_override(Lister *lister, Symbol *symbol, int layer) {
    Page *page = lister->page;
    const Node *node = symbol->layers.items[layer].node;
    bool brief = symbol->kind != SYMBOL_TABLE && node->span.end - node->span.start <= 120 &&
                 !strchr(source_text(lister, node), '\n');
    page->renderer->prose(page,
                          text_format(&page->scratch,
                                      brief ? "Overridden by %s: `%s`" : "Overridden by %s.%.0s",
                                      origin_of(lister, node), source_text(lister, node)));
    write_documentation(lister, symbol->name, node->documentation);
    if (symbol->kind == SYMBOL_TABLE) write_rows(lister, symbol, layer);
}

// Asked for by name, a rule shows its steps, since they are what an override starts from.
static void write_steps(Lister *lister, const Node *node) {
    Page *page = lister->page;
    Buffer example = {.arena = &page->scratch};
    buffer_add(&example, "\n    ");
    for (const char *at = source_text(lister, node); *at; at++)
        buffer_bytes(&example, *at == '\n' ? "\n    " : at, *at == '\n' ? 5 : 1);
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

static void write_fields(Lister *lister, const Type *type) {
    Page *page = lister->page;
    bool headed = false;
    EACH (each, type->fields) {
        const Field *field = *each;
        if (!is_listed(lister, field->name, field->node, false) &&
            !(is_public(field->name) && lister->name && text_equal(lister->name, type->name)))
            continue;
        if (!headed)
            page->renderer->heading(page, 2,
                                    text_format(&page->scratch, "Fields of %s", type->name));
        headed = true;
        const Node *value =
            field->node->span.source->kind == SOURCE_ROSTER ? NULL : field->node->value;
        write_signature(lister, text_format(&page->scratch, "%s: %s%s%s", field->name,
                                            field->is_day ? "Day" : field->type->name,
                                            !value                       ? ""
                                            : field->node->is_worked_out ? " => "
                                                                         : " = ",
                                            value ? source_text(lister, value) : ""));
        page->depth++;
        write_documentation(lister, field->name, field->node->documentation);
        page->depth--;
    }
}

static void write_kind(Lister *lister, SymbolKind kind, const char *heading) {
    bool headed = lister->name != NULL;
    EACH (each, lister->model->symbols) {
        Symbol *symbol = *each;
        bool changed = symbol->layers.count > 1 || symbol->hooks.count > 0;
        if (symbol->kind != kind ||
            !is_listed(lister, symbol->name, symbol_node(symbol), changed) ||
            (kind == SYMBOL_TYPE && symbol->type->kind != TYPE_ENUM))
            continue;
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

bool can_list(const Model *model, const char *name, const char **near) {
    Speller speller = {.word = name};
    EACH (symbol, model->symbols) {
        bool listable = (*symbol)->kind != SYMBOL_VARIABLE &&
                        ((*symbol)->kind != SYMBOL_TYPE || (*symbol)->type->kind >= TYPE_ENUM);
        if (listable && is_public((*symbol)->name)) speller_offer(&speller, (*symbol)->name);
        if (listable && is_public(name) && text_equal((*symbol)->name, name)) return true;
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
