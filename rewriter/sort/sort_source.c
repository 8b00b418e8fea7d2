#include "rewriter/sort/sort_source.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "rewriter/sort/source_keys.h"

#include <ctype.h>

/* A row or a declaration, with the comments above it; and the comment that ends its last line. */
struct part {
    size_t start, end, note_start, note_end;
    bool ends_line;
};

struct found_table {
    struct c_table at;
    const char *name;
    const struct order *order;
    size_t movable_rows;
    bool names_another;
};

struct sorter {
    struct c_source source;
    struct constants constants;
    VEC(struct found_table) tables;
    char *copy; /* A copy of the text, in which things move. */
    struct sorting *result;
};

/* Past the blanks and comments on this line, if nothing else is there; else `at`. */
static size_t end_of_notes(struct span text, size_t at, bool *ends_line)
{
    size_t end = at;
    for (size_t next = at; next < text.size;) {
        if (text.data[next] == ' ' || text.data[next] == '\t')
            next++;
        else if (c_comment_end(text, next) > next)
            end = next = c_comment_end(text, next);
        else {
            if ((*ends_line = text.data[next] == '\n' || text.data[next] == '\r'))
                return end;
            return at;
        }
    }
    *ends_line = false;
    return at;
}

/* `separator` is the comma after the last token, or that token itself. */
static struct part part_of(const struct c_source *source, size_t first, size_t last, size_t separator,
                           bool with_comments)
{
    const struct token *tokens = source->tokens.at;
    struct part part = {tokens[first].start, tokens[last].end, tokens[separator].end, 0, false};
    if (with_comments)
        part.start = end_of_notes(source->text, tokens[first - 1].end, &part.ends_line);
    while (part.start < tokens[first].start && isspace((unsigned char)source->text.data[part.start]))
        part.start++;
    part.note_end = end_of_notes(source->text, part.note_start, &part.ends_line);
    return part;
}

static void add_text(const char *text, size_t start, size_t end, struct buffer *out)
{
    buffer_add(out, text + start, end - start);
}

/* The parts keep their total length, so they are moved where they lie. */
static void permute(char *text, const struct part *parts, const size_t *places, size_t count)
{
    struct buffer moved = {0}, *out = &moved;
    bool notes_can_move = true;
    for (size_t i = 0; i < count; i++)
        notes_can_move &= parts[i].ends_line;
    for (size_t i = 0; i < count; i++) {
        const struct part *part = &parts[places[i]], *note = notes_can_move ? part : &parts[i];
        add_text(text, part->start, part->end, out);
        add_text(text, parts[i].end, parts[i].note_start, out);
        add_text(text, note->note_start, note->note_end, out);
        add_text(text, parts[i].note_end, i + 1 < count ? parts[i + 1].start : parts[i].note_end, out);
    }
    memcpy(text + parts[0].start, buffer_string(out), out->size);
}

static bool sort_rows(struct sorter *sorter, struct found_table *table, const strings *members)
{
    const struct c_source *source = &sorter->source;
    c_ranges rows = {0};
    size_t *places = NULL;
    if (c_table_rows(source, &table->at, &rows))
        places =
            source_keys_order(source, &sorter->constants, table->order, &rows, members, &table->movable_rows);
    if (!places)
        return false;
    if (order_is_kept(places, table->movable_rows))
        return true;
    struct part *parts = pool_alloc(rows.count, sizeof *parts);
    for (size_t i = 0; i < table->movable_rows; i++) {
        size_t end = rows.at[i].end;
        parts[i] = part_of(source, rows.at[i].first, end - 1,
                           source->tokens.at[end].mark == ',' ? end : end - 1, true);
    }
    permute(sorter->copy, parts, places, table->movable_rows);
    sorter->result->disordered = true;
    return true;
}

static bool has_word(const struct c_source *source, size_t first, size_t end, const char *word,
                     bool as_prefix)
{
    for (size_t at = first; at < end; at++)
        if (source->tokens.at[at].kind == TOKEN_WORD &&
            (as_prefix ? span_starts(c_token_text(source, at), word) : c_token_is(source, at, word)))
            return true;
    return false;
}

static void find_tables(struct sorter *sorter, const orders *rules)
{
    const struct c_source *source = &sorter->source;
    c_tables all = c_tables_find(source);
    vec_each(table, &all) {
        struct span text = c_token_text(source, table->name);
        const char *name = text_copy(text.data, text.size);
        const struct order *order = orders_find(rules, name);
        if (!order)
            continue;
        if (!order->rule.row_type || has_word(source, table->first, table->name, order->rule.row_type, false))
            vec_push(&sorter->tables, (struct found_table){.at = *table, .name = name, .order = order});
    }
}

static struct span type_of(const struct c_source *source, const struct c_table *table)
{
    size_t start = source->tokens.at[table->first].start;
    return (struct span){source->text.data + start, source->tokens.at[table->name].start - start};
}

static bool sort_all_rows(struct sorter *sorter)
{
    strings members = {0};
    vec_each(table, &sorter->tables) {
        if (table == sorter->tables.at ||
            !span_equal(type_of(&sorter->source, &table->at), type_of(&sorter->source, &table[-1].at)))
            members = c_table_members(&sorter->source, &table->at);
        struct pool_scope *scope = pool_open();
        bool sorted = sort_rows(sorter, table, &members) || fail_in("%s", table->name);
        pool_close(scope);
        if (!sorted)
            return false;
    }
    return true;
}

static bool is_in_capitals(struct span word)
{
    for (size_t i = 0; i < word.size; i++)
        if (islower((unsigned char)word.data[i]))
            return false;
    return word.size && isupper((unsigned char)word.data[0]);
}

/* Refuses `table[3]`, `table[THIRD]` and `table + 3`, and notes the tables whose rows name another table. */
static bool check_uses(struct sorter *sorter)
{
    const struct c_source *source = &sorter->source;
    const struct token *tokens = source->tokens.at;
    struct found_table *around = sorter->tables.at, *end = around + sorter->tables.count;
    struct table by_name = {0};
    vec_each(table, &sorter->tables)
        table_put(&by_name, hash_bytes(span_of(table->name)), (uint64_t)(table - sorter->tables.at) + 1);
    for (size_t at = 1; at + 2 < source->tokens.count; at++) {
        uint64_t number = 0;
        if (tokens[at].kind == TOKEN_WORD && tokens[at - 1].mark != '.')
            number = table_get(&by_name, hash_bytes(c_token_text(source, at)));
        if (!number)
            continue;
        while (around < end && tokens[around->at.open].partner < at)
            around++;
        if (around < end && around->at.open < at)
            around->names_another = true;
        const struct found_table *table = &sorter->tables.at[number - 1];
        struct span digits = c_token_text(source, at + 2);
        size_t row = strtoul(text_copy(digits.data, digits.size), NULL, 0);
        bool is_declared = tokens[at - 1].mark == '*' ||
                           (tokens[at - 1].kind == TOKEN_WORD && !c_token_is(source, at - 1, "return")),
             by_constant = tokens[at + 1].partner == at + 3 && is_in_capitals(digits) && !is_declared;
        if (tokens[at + 1].mark == '[' ? by_constant || (row && row < table->movable_rows)
                                       : tokens[at + 1].mark == '+' && row && row < table->movable_rows)
            return fail("%s: line %zu: it refers to a row by its number", table->name,
                        c_token_line(source, at));
    }
    return true;
}

static int by_table_name(const void *a, const void *b, void *context)
{
    const struct found_table *tables = context, *first = &tables[*(const size_t *)a],
                             *second = &tables[*(const size_t *)b];
    int order = order_compare_tables(first->order, first->name, second->name);
    if (order)
        return order;
    return ORDER(first, second);
}

/* The tables of one rule can change places only if nothing else lies between them. */
static bool order_tables(struct sorter *sorter, const struct order *order)
{
    const struct c_source *source = &sorter->source;
    const struct token *tokens = source->tokens.at;
    VEC(struct found_table) run = {0};
    vec_each(table, &sorter->tables)
        if (table->order == order)
            vec_push(&run, *table);
    size_t *places = pool_alloc(run.count, sizeof *places);
    struct part *parts = pool_alloc(run.count, sizeof *parts);
    for (size_t i = 0; i < run.count; i++)
        places[i] = i;
    qsort_r(places, run.count, sizeof *places, by_table_name, run.at);
    if (order_is_kept(places, run.count))
        return true;
    for (size_t i = 0; i < run.count; i++) {
        const struct found_table *table = &run.at[i];
        size_t last = tokens[table->at.open].partner + 1;
        if (table->names_another || tokens[last].mark != ';' ||
            (i + 1 < run.count && table[1].at.first != last + 1) ||
            memchr(type_of(source, &table->at).data, '{', type_of(source, &table->at).size))
            return fail("%s: line %zu: the tables cannot change places, because %s", table->name,
                        c_token_line(source, table->at.name),
                        table->names_another ? "this one refers to another"
                                             : "something else is declared among them");
        parts[i] = part_of(source, table->at.first, last, last, false);
    }
    permute(sorter->copy, parts, places, run.count);
    sorter->result->disordered = true;
    return true;
}

bool sort_source(struct span text, const orders *rules, struct buffer *out, struct sorting *result)
{
    struct sorter sorter = {.result = result};
    if (!c_tokens_read(&sorter.source, text))
        return false;
    orders active = {0};
    vec_each(order, rules)
        if (!order->rule.sorted_mark ||
            !has_word(&sorter.source, 1, sorter.source.tokens.count, order->rule.sorted_mark, true))
            vec_push(&active, *order);
    find_tables(&sorter, &active);
    result->tables = sorter.tables.count;
    if (!result->tables)
        return true;
    buffer_add(out, text.data, text.size);
    sorter.copy = out->data;
    sorter.constants = source_constants(&sorter.source);
    if (!sort_all_rows(&sorter) || !check_uses(&sorter))
        return false;
    vec_each(order, &active)
        if (order->rule.orders_tables && !order_tables(&sorter, order))
            return false;
    return true;
}
