#include "rewriter/sort/order.h"

#include "common/base/error.h"

bool orders_add(orders *list, const struct sort_rule *rule, size_t row_size)
{
    const struct pattern *table = pattern_new(rule->table);
    if (table)
        vec_push(list, (struct order){*rule, table, row_size});
    return table;
}

const struct order *orders_find(const orders *list, const char *name)
{
    vec_each(order, list)
        if (pattern_matches(order->table, name))
            return order;
    return NULL;
}

bool order_movable_rows(const struct order *order, const struct table_shape *shape, size_t *count)
{
    enum table_end end = order->rule.end;
    size_t rows = shape->rows;
    *count = rows;
    if (end == END_NONE)
        return true;
    /* An array that is longer than its initialiser ends in several blank rows. */
    while (*count && shape->blank[*count - 1])
        --*count;
    if (*count &&
        (shape->last_lacks_first || (*count == rows && (end == END_LAST_ROW || shape->last_is_unusual))))
        --*count;
    for (size_t row = 0; *count < rows && row < *count; row++)
        if (shape->blank[row])
            return fail("row %zu is blank, so the table may end there; if it does not, use end=none",
                        row + 1);
    return true;
}

static int compare_keys(const struct key *a, const struct key *b)
{
    if (a->kind != b->kind)
        return ORDER(a->kind, b->kind);
    if (a->kind != KEY_TEXT)
        return ORDER(a->number, b->number);
    int order = memcmp(a->text.data, b->text.data, smaller(a->text.size, b->text.size));
    if (order)
        return order;
    return ORDER(a->text.size, b->text.size);
}

struct key_table {
    const struct key *keys;
    size_t width;
};

static int by_keys(const void *a, const void *b, void *context)
{
    const struct key_table *table = context;
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    for (size_t i = 0; i < table->width; i++) {
        int order =
            compare_keys(&table->keys[first * table->width + i], &table->keys[second * table->width + i]);
        if (order)
            return order;
    }
    return ORDER(first, second);
}

static struct span as_file_name(struct span text, const char *suffix)
{
    char *name = text_format("%.*s%s", (int)text.size, text.data, suffix);
    for (char *space = name; (space = strchr(space, ' '));)
        *space = '-';
    return span_of(name);
}

size_t *order_rows(const struct order *order, const struct table_shape *shape, struct key *keys, size_t count)
{
    struct key_table table = {keys, order->rule.keys.count};
    size_t *places = pool_alloc(count, sizeof *places);
    for (size_t i = 0; order->rule.key_suffix && i < count * table.width; i++)
        if (keys[i].kind == KEY_TEXT)
            keys[i].text = as_file_name(keys[i].text, order->rule.key_suffix);
    for (size_t i = 0; i < count; i++)
        places[i] = i;
    qsort_r(places, count, sizeof *places, by_keys, &table);
    if (order->rule.end != END_GUESSED || count < shape->rows || !count || places[count - 1] == count - 1)
        return places;
    size_t zero_keys = 0;
    bool is_zero = false;
    for (size_t i = 0; i < count; i++)
        zero_keys += is_zero = keys[i * table.width].kind == KEY_NUMBER && !keys[i * table.width].number;
    if (!shape->last_is_doubtful && (!is_zero || zero_keys > 1))
        return places;
    error_set("the last row may be a terminator; say whether it is, with end=last or end=none");
    return NULL;
}

bool order_is_kept(const size_t *places, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (places[i] != i)
            return false;
    return true;
}

int order_compare_tables(const struct order *order, const char *first, const char *second)
{
    const char *last = order->rule.last_tables;
    int lateness = 0;
    if (last)
        lateness = ORDER(text_after(first, last) != NULL, text_after(second, last) != NULL);
    if (lateness)
        return lateness;
    return strcmp(first, second);
}

const char *order_describe(const struct sorting *result, bool check)
{
    if (!result->tables)
        return "no table to sort";
    return text_format("%zu table%s %s", result->tables, text_plural(result->tables),
                       !result->disordered ? "in order"
                       : check             ? "would be sorted"
                                           : "sorted");
}
