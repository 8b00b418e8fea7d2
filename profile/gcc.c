#include "profile/gcc.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "profile/kinds.h"

bool gcc_read(const char *path, bool (*read)(struct span, struct gcov *), struct gcov *file)
{
    struct buffer bytes = {0};
    if (!file_read(path, &bytes))
        return false;
    if (!read(buffer_span(&bytes), file))
        return fail_in("%s", path);
    return true;
}

const char *gcc_compiler(const struct gcov *file)
{
    return text_format("gcc %u.%u", file->major, file->minor);
}

bool gcc_describe(const struct gcov *notes, const struct roots *roots, const char *directory,
                  struct object *object)
{
    const char *spelled = NULL, *name = NULL;
    vec_each(noted, &notes->functions) {
        if (!spelled || !text_equal(spelled, noted->file)) {
            const char *path = sources_resolve(roots, directory, spelled = noted->file);
            /* A system header is left out, since its path is no part of a profile. */
            if (path)
                name = sources_name(roots, path);
            else
                name = path_base(spelled);
            if (path && !sources_add(roots, path, object))
                return false;
        }
        vec_push(&object->functions,
                 (struct function){noted->name, name, noted->line, noted->graph_checksum, 0, {0}});
    }
    vec_each(file, &notes->files) {
        const char *path = sources_resolve(roots, directory, *file);
        if (path && !sources_add(roots, path, object))
            return false;
    }
    return true;
}

static bool take_counters(const struct gcov *counts, const struct gcov_function *counted,
                          struct function *function)
{
    vec_each(raw, &counted->counters) {
        const struct kind *kind = kinds_of_gcc(raw->kind, counts->major);
        if (!kind)
            return fail("%s has counters of the unknown kind %u", function->name, raw->kind);
        struct counters counters = {kind->name, {0}};
        /* These are addresses, which change with each run. gcc looks only at the lowest bit that is set. */
        bool is_address = text_equal(kind->name, "alignment");
        vec_each(number, &raw->values)
            vec_push(&counters.values, (struct value){.number = is_address ? *number & -*number : *number});
        if (counters.values.count)
            vec_push(&function->counters, counters);
    }
    return true;
}

bool gcc_take_counts(const struct gcov *counts, const struct gcov *notes, struct object *object,
                     numbers *known)
{
    struct table by_ident = {0};
    vec_each(noted, &notes->functions) {
        table_put(&by_ident, noted->ident, known->count + 1);
        vec_push(known, noted->ident);
    }
    vec_each(summary, &counts->summaries) {
        /* Before gcc 9 it starts with a checksum of the program's paths, which gcc never reads. */
        if (counts->major < 9)
            summary->at[0] = 0;
        vec_push(&object->summaries, *summary);
    }
    vec_each(counted, &counts->functions) {
        uint64_t number = table_get(&by_ident, counted->ident);
        if (!notes->version) {
            vec_push(known, counted->ident);
            vec_push(
                &object->functions,
                (struct function){text_format("#%zu", known->count), "", 0, counted->graph_checksum, 0, {0}});
            number = known->count;
        }
        struct function *function = NULL;
        if (number)
            function = &object->functions.at[number - 1];
        if (!function || function->checksum != counted->graph_checksum || function->counters.count)
            return fail("its functions are not those of its notes");
        if (!take_counters(counts, counted, function))
            return false;
    }
    return true;
}

/* Where the values are in a list of values and their counts. Returns the site's length, or 0 if it is
 * damaged. */
static size_t site_layout(const struct value *site, size_t room, unsigned major, size_t *first, size_t *pairs)
{
    if (major < 10)
        *first = 0;
    else if (major == 10)
        *first = 1;
    else
        *first = 2;
    if (major < 10)
        *pairs = 1;
    else if (major == 10)
        *pairs = 4;
    else if (room > 1 && site[1].number < room)
        *pairs = (size_t)site[1].number;
    else
        *pairs = room;
    size_t length = *first + *pairs * 2 + (major < 10);
    if (length <= room)
        return length;
    return 0;
}

struct callee {
    struct object *object;
    struct function *function;
    uint64_t ident;
};

struct callees {
    VEC(struct callee) all;
    struct table by_ident;
};

/* A target that is in no notes cannot be optimised for either, so its number does not matter. */
static void name_target(const struct callees *callees, const struct object *caller, struct value *value)
{
    uint64_t number = table_get(&callees->by_ident, value->number);
    const struct callee *callee = NULL;
    if (number)
        callee = &callees->all.at[number - 1];
    if (!value->number)
        return;
    *value = (struct value){.function = callee ? callee->function->name : "?"};
    if (!callee || callee->ident == gcov_public_ident(callee->function->name))
        return;
    value->object = callee->object->name;
    if (callee->object == caller || !caller->uses_lto)
        return;
    if (callee->object->uses_lto)
        value->number = callee->function->ident = callee->ident, value->function = value->object = NULL;
}

/* gcc lists pairs as it first saw them, and sorts them before use. */
static int by_count(const void *a, const void *b)
{
    const struct value *first = a, *second = b;
    if (first[1].number != second[1].number)
        return ORDER(second[1].number, first[1].number);
    return strcmp(recording_value_text(first), recording_value_text(second));
}

static bool tidy_sites(const struct callees *callees, const struct object *object, struct counters *counters,
                       unsigned major)
{
    bool calls = text_equal(counters->kind, "indirect");
    for (size_t at = 0, length, first, pairs;
         (calls || text_equal(counters->kind, "values")) && at < counters->values.count; at += length) {
        struct value *site = &counters->values.at[at];
        if (!(length = site_layout(site, counters->values.count - at, major, &first, &pairs)))
            return fail("%s: a list of %s is damaged", object->name, calls ? "call targets" : "values");
        for (size_t i = 0; calls && i < pairs; i++)
            name_target(callees, object, &site[first + 2 * i]);
        if (major > 10)
            qsort(site + first, pairs, 2 * sizeof *site, by_count);
    }
    return true;
}

bool gcc_name_targets(struct recording *recording, const idents *known, unsigned major)
{
    struct callees callees = {0};
    for (size_t i = 0; i < known->count; i++) {
        for (size_t j = 0; j < known->at[i].count; j++) {
            vec_push(&callees.all,
                     (struct callee){&recording->objects.at[i], &recording->objects.at[i].functions.at[j],
                                     known->at[i].at[j]});
            table_put(&callees.by_ident, known->at[i].at[j], callees.all.count);
        }
    }
    vec_each(object, &recording->objects)
        vec_each(function, &object->functions)
            vec_each(counters, &function->counters)
                if (!tidy_sites(&callees, object, counters, major))
                    return false;
    return true;
}

static uint64_t number_of(const struct value *value, const struct object *object, const struct table *local)
{
    if (!value->function)
        return value->number;
    if (!value->object)
        return gcov_public_ident(value->function);
    uint64_t ident = 0;
    if (text_equal(value->object, object->name))
        ident = table_get(local, hash_bytes(span_of(value->function)));
    if (ident)
        return ident;
    return gcov_public_ident(recording_value_text(value));
}

static bool make_function(const struct object *object, const struct table *local, unsigned major,
                          struct gcov_function *made)
{
    const struct function *function = recording_function(object, made->name);
    if (!function)
        return fail("the function %s is not in the profile", made->name);
    if (function->checksum != made->graph_checksum)
        return fail("the code of %s is not what was trained, so a macro, a header or an option has changed",
                    made->name);
    vec_each(counters, &function->counters) {
        const struct kind *kind = kinds_find(counters->kind);
        struct gcov_counters raw = {(unsigned)kind->gcc_number, {0}};
        if (kind->gcc_number < 0 || kinds_of_gcc(raw.kind, major) != kind)
            return fail("%s has counters of the kind '%s', which this gcc lacks", made->name, kind->name);
        vec_each(value, &counters->values)
            vec_push(&raw.values, number_of(value, object, local));
        vec_push(&made->counters, raw);
    }
    return true;
}

bool gcc_make_counts(const struct object *object, const struct gcov *notes, struct span *counts)
{
    struct gcov made = {notes->version, notes->stamp, notes->checksum, .major = notes->major};
    struct table local = {0};
    vec_each(summary, &object->summaries)
        vec_push(&made.summaries, *summary);
    vec_each(noted, &notes->functions)
        table_put(&local, hash_bytes(span_of(noted->name)), noted->ident);
    vec_each(noted, &notes->functions) {
        struct gcov_function function = *noted;
        if (!make_function(object, &local, notes->major, &function))
            return false;
        if (function.counters.count && !object->summaries.count)
            return fail("the profile has counters for it, but no summary");
        if (function.counters.count)
            vec_push(&made.functions, function);
    }
    *counts = gcov_write_counts(&made);
    return true;
}

const char *gcc_renumbered(const struct object *object, const struct gcov *notes)
{
    vec_each(noted, &notes->functions) {
        const struct function *function = recording_function(object, noted->name);
        if (function && function->ident && function->ident != noted->ident)
            return noted->name;
    }
    return NULL;
}
