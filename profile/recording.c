#include "profile/recording.h"

#include <inttypes.h>

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct function *)a)->name, ((const struct function *)b)->name);
}

/* clang has one name for static functions in files of the same name. */
int recording_compare_functions(const void *a, const void *b)
{
    int order = by_name(a, b);
    if (order)
        return order;
    return ORDER(((const struct function *)a)->checksum, ((const struct function *)b)->checksum);
}

static int by_object(const void *a, const void *b)
{
    const struct object *first = a, *second = b;
    int order = strcmp(first->name, second->name);
    if (order || !first->sources.count || !second->sources.count)
        return order;
    return strcmp(first->sources.at[0].name, second->sources.at[0].name);
}

void recording_sort(struct recording *recording)
{
    vec_sort(&recording->objects, by_object);
    vec_each(object, &recording->objects)
        vec_sort(&object->functions, recording_compare_functions);
}

const struct function *recording_function(const struct object *object, const char *name)
{
    if (object->functions.count)
        return bsearch(&(struct function){.name = name}, object->functions.at, object->functions.count,
                       sizeof *object->functions.at, by_name);
    return NULL;
}

static const char *escaped(const char *name)
{
    struct buffer out = {0};
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (*at <= ' ' || *at > '~' || strchr("%@", *at))
            buffer_format(&out, "%%%02X", *at);
        else
            buffer_byte(&out, *at);
    }
    return buffer_string(&out);
}

const char *recording_value_text(const struct value *value)
{
    if (!value->function)
        return text_format("%" PRId64, (int64_t)value->number);
    return text_format("@%s%s%s", escaped(value->function), value->object ? "@" : "",
                       value->object ? escaped(value->object) : "");
}

static void write_function(const struct function *function, struct buffer *out)
{
    buffer_format(out, "function %s graph=%" PRIx64, escaped(function->name), function->checksum);
    if (function->ident)
        buffer_format(out, " ident=%" PRIx64, function->ident);
    if (*function->file)
        buffer_format(out, " at=%s:%" PRIu64, escaped(function->file), function->line);
    vec_each(counters, &function->counters) {
        buffer_format(out, "\n  %s", counters->kind);
        vec_each(value, &counters->values) {
            if (value->function)
                buffer_format(out, " %s", recording_value_text(value));
            else
                buffer_format(out, " %" PRId64, (int64_t)value->number);
        }
    }
    buffer_byte(out, '\n');
}

struct span recording_text(const struct recording *recording)
{
    struct buffer out = {0};
    buffer_format(&out, "rbcc-profile 1\ncompiler %s\n", recording->compiler);
    vec_each(flag, &recording->flags)
        buffer_format(&out, "flag %s\n", escaped(*flag));
    vec_each(object, &recording->objects) {
        buffer_format(&out, "\nobject %s%s\n", escaped(object->name), object->uses_lto ? " lto" : "");
        vec_each(source, &object->sources)
            buffer_format(&out, "source %s %s\n", escaped(source->name), source->hash);
        vec_each(summary, &object->summaries) {
            buffer_text(&out, "summary");
            vec_each(number, summary)
                buffer_format(&out, " %" PRIu64, *number);
            buffer_byte(&out, '\n');
        }
        vec_each(function, &object->functions)
            write_function(function, &out);
    }
    buffer_text(&out, "\nend\n");
    return buffer_span(&out);
}
