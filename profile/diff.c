#include "profile/diff.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "profile/gather.h"
#include "profile/kinds.h"

#include <sys/stat.h>

enum { RACE_NEEDS_COUNT = 1000 };

struct change {
    double weight;
    const char *line;
};

typedef VEC(struct change) changes;

/* How one function's counters differ. */
struct contrast {
    size_t count;
    bool in_branches, in_values, in_small_counts;
    double weight, totals[2];
    const char *largest;
};

bool diff_load(const char *path, struct recording *recording)
{
    struct span head = file_head(path, 1 << 16);
    struct buffer piped = {0};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) {
        if (!file_read(path, &piped))
            return false;
        if (!recording_parse(buffer_span(&piped), NULL, recording))
            return fail_in("%s", path);
        return true;
    }
    if (recording_is(head) || span_starts(head, "\xff\xfe"))
        return recording_read(path, NULL, recording);
    return gather_profiles(&(strings){&path, 1, 1}, false, recording);
}

static const struct value *value_at(const struct function *function, const char *kind, size_t index)
{
    static const struct value zero;
    vec_each(counters, &function->counters)
        if (text_equal(counters->kind, kind) && index < counters->values.count)
            return &counters->values.at[index];
    return &zero;
}

static bool same_value(const struct value *a, const struct value *b)
{
    if (a->function && b->function)
        return text_equal(a->function, b->function);
    return !a->function == !b->function && a->number == b->number;
}

static void differences_value(const char *kind, size_t index, const struct value *a, const struct value *b,
                              struct contrast *contrast)
{
    bool is_branch = kinds_find(kind)->counts_branches, is_order = text_equal(kind, "first-run");
    uint64_t low = a->number < b->number ? a->number : b->number, gap = (a->number ^ b->number ^ low) - low;
    contrast->totals[0] += is_branch ? (double)a->number : 0;
    contrast->totals[1] += is_branch ? (double)b->number : 0;
    if (same_value(a, b))
        return;
    /* Only the counts of branches can be weighed against each other. */
    double weight;
    if (is_branch)
        weight = (double)gap;
    else if (is_order)
        weight = 0.25;
    else
        weight = 0.5;
    contrast->count++;
    contrast->in_branches |= is_branch;
    contrast->in_values |= !is_branch && !is_order;
    contrast->in_small_counts |= is_branch && low < RACE_NEEDS_COUNT;
    if (weight <= contrast->weight)
        return;
    contrast->weight = weight;
    contrast->largest =
        text_format("%s[%zu] %s -> %s", kind, index, recording_value_text(a), recording_value_text(b));
}

static size_t length_of(const struct function *function, const char *kind)
{
    vec_each(counters, &function->counters)
        if (text_equal(counters->kind, kind))
            return counters->values.count;
    return 0;
}

static struct contrast differences_of(const struct function *a, const struct function *b)
{
    struct contrast contrast = {0};
    vec_each(counters, &(a->counters.count >= b->counters.count ? a : b)->counters) {
        size_t first = length_of(a, counters->kind), second = length_of(b, counters->kind);
        for (size_t i = 0; i < first || i < second; i++)
            differences_value(counters->kind, i, value_at(a, counters->kind, i),
                              value_at(b, counters->kind, i), &contrast);
    }
    return contrast;
}

/* Before gcc 9, the number of runs is the third word of a summary. */
static uint64_t runs_of(const struct object *object)
{
    uint64_t runs = 0;
    vec_each(summary, &object->summaries)
        runs += summary->at[summary->count > 8 ? 2 : 0];
    return runs;
}

static const char *cause_of(const struct contrast *contrast, const struct object *a, const struct object *b)
{
    const struct {
        bool fits;
        const char *cause;
    } causes[] = {
        {runs_of(a) != runs_of(b), "the number of training runs"},
        {!contrast->in_branches && !contrast->in_values, "call order"},
        {!contrast->in_branches, "the values seen, such as sizes, addresses or call targets"},
        {contrast->totals[0] == 0 || contrast->totals[1] == 0, "only one training reached it"},
        {!contrast->in_small_counts, "threads that race or share work, or a loop that runs by the clock"},
        {true, "input that varies, such as a temporary name, the time or the environment"},
    };
    size_t row = 0;
    while (!causes[row].fits)
        row++;
    return causes[row].cause;
}

static void add_change(changes *found, const struct object *object, const struct function *function,
                       double weight, const char *what)
{
    const char *place =
                   *function->file ? text_format(" (%s:%ju)", function->file, (uintmax_t)function->line) : "",
               *owner = text_equal(object->name, RECORDING_PROGRAM) ? "program" : object->name;
    vec_push(found, (struct change){weight, text_format("%s: %s%s: %s", owner, function->name, place, what)});
}

static void compare_functions(const struct object *objects[2], const struct function *a,
                              const struct function *b, changes *found)
{
    static const struct function absent = {.file = ""};
    const struct function *first = a ? a : &absent, *second = b ? b : &absent;
    struct contrast contrast = differences_of(first, second);
    if (!a || !b || a->checksum != b->checksum) {
        if (contrast.count || (a && b))
            add_change(found, objects[!a], a ? first : second, contrast.weight,
                       !a   ? "only in the second"
                       : !b ? "only in the first"
                            : "its code differs, so its counters cannot be compared");
    } else if (contrast.count) {
        add_change(found, objects[0], a, contrast.weight,
                   text_format("%s%s; likely cause: %s", contrast.largest,
                               contrast.count > 1 ? text_format(", and %zu more", contrast.count - 1) : "",
                               cause_of(&contrast, objects[0], objects[1])));
    }
}

static void compare_objects(const struct object *a, const struct object *b, changes *found)
{
    size_t before = found->count;
    for (size_t i = 0, j = 0; i < a->functions.count || j < b->functions.count;) {
        int order = 1;
        if (i != a->functions.count) {
            if (j == b->functions.count)
                order = -1;
            else
                order = strcmp(a->functions.at[i].name, b->functions.at[j].name);
        }
        compare_functions((const struct object *[]){a, b}, order <= 0 ? &a->functions.at[i] : NULL,
                          order >= 0 ? &b->functions.at[j] : NULL, found);
        i += order <= 0;
        j += order >= 0;
    }
    if (found->count != before || !runs_of(a))
        return;
    if (runs_of(b) && runs_of(a) != runs_of(b))
        vec_push(found, (struct change){0, text_format("%s: runs %ju -> %ju", a->name, (uintmax_t)runs_of(a),
                                                       (uintmax_t)runs_of(b))});
}

static int by_weight(const void *a, const void *b)
{
    const struct change *first = a, *second = b;
    int order = ORDER(second->weight, first->weight);
    if (order)
        return order;
    return strcmp(first->line, second->line);
}

strings diff_recordings(const struct recording *first, const struct recording *second)
{
    static const struct object absent;
    changes found = {0};
    strings lines = {0};
    bool single = first->objects.count == 1 && second->objects.count == 1;
    for (size_t i = 0, j = 0; i < first->objects.count || j < second->objects.count;) {
        int order = 1;
        if (i != first->objects.count) {
            if (j == second->objects.count)
                order = -1;
            else if (single)
                order = 0;
            else
                order = strcmp(first->objects.at[i].name, second->objects.at[j].name);
        }
        compare_objects(order <= 0 ? &first->objects.at[i] : &absent,
                        order >= 0 ? &second->objects.at[j] : &absent, &found);
        i += order <= 0;
        j += order >= 0;
    }
    vec_sort(&found, by_weight);
    if (!text_after(first->compiler, second->compiler) && !text_after(second->compiler, first->compiler))
        vec_push(&lines, text_format("compiler: %s -> %s", first->compiler, second->compiler));
    vec_each(change, &found)
        vec_push(&lines, change->line);
    return lines;
}
