#include "verify/cure/hints.h"

#include "common/os/path.h"

#include <time.h>

/* What only the varied build can have put into a file. */
static const struct {
    const char *text;
    enum aspect aspect;
} marks[] = {{VARIED_USER, ASPECT_USER},
             {"nobody", ASPECT_USER},
             {VARIED_HOST, ASPECT_HOST},
             {VARIED_HOME, ASPECT_HOME},
             {"2.6.", ASPECT_KERNEL}};

static aspect_set marks_in(struct span first, struct span second)
{
    aspect_set found = 0;
    for (size_t i = 0; i < COUNT(marks); i++)
        if (span_find(second, marks[i].text) && !span_find(first, marks[i].text))
            found |= 1U << marks[i].aspect;
    return found;
}

static bool is_in_english(const char *date)
{
    strings months = strings_split("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec", " ");
    vec_each(month, &months)
        if (strstr(text_or(date, ""), *month))
            return true;
    return false;
}

static bool is_of_today(const char *date)
{
    char year[16];
    struct tm parts;
    time_t now = time(NULL);
    strftime(year, sizeof year, "%Y", localtime_r(&now, &parts));
    return strstr(text_or(date, ""), year) ||
           strstr(text_or(date, ""), text_format("%jd", (intmax_t)now / 10000));
}

static void read_contrast(const struct contrast *contrast, struct difference *difference)
{
    const char *kind = contrast->reason->kind;
    difference->evident |= marks_in(span_of(text_or(contrast->one, "")), span_of(text_or(contrast->two, "")));
    if (!contrast->reason->is_packing) {
        difference->is_packing = false;
        if (!text_equal(kind, "date"))
            return;
        difference->suggested |= 1U << ASPECT_CLOCK | 1U << ASPECT_TIMEZONE;
        difference->is_vague |= !is_of_today(contrast->one);
        if (is_in_english(contrast->one) != is_in_english(contrast->two))
            difference->evident |= 1U << ASPECT_LOCALE;
        return;
    }
    difference->suggested |= 1U << ASPECT_ARCHIVES;
    if (contrast->new_owner)
        difference->evident |= 1U << ASPECT_USER;
    if (text_equal(kind, "mode"))
        difference->evident |= 1U << ASPECT_UMASK;
    if (text_equal(kind, "order"))
        difference->evident |= 1U << ASPECT_ORDER;
}

void hints_read(const struct span bytes[2], const struct rebuild builds[2], struct difference *difference)
{
    difference->is_packing = difference->others.count && !difference->leaks.entries.count;
    difference->evident = marks_in(bytes[0], bytes[1]);
    if (difference->leaks.entries.count || span_find(bytes[1], path_directory(builds[1].root)))
        difference->evident |= 1U << ASPECT_PATH;
    vec_each(contrast, &difference->others)
        read_contrast(contrast, difference);
    difference->evident &= builds[1].varied;
    difference->suggested &= builds[1].varied | ~(1U << ASPECT_TIMEZONE);
    if (!difference->is_packing)
        difference->suggested |= difference->evident;
}

const char *hints_last_cause(const struct difference *difference)
{
    const char *kind = "";
    if (difference->others.count)
        kind = difference->others.at[0].reason->kind;
    if (difference->is_file_systems)
        return "the kind of file system, as by a directory's size; verify varies the order on one in memory";
    if (difference->is_chance || text_equal(kind, "order"))
        return "a race, as between parallel jobs";
    if (text_equal(kind, "date"))
        return "a clock that no pin reaches, or the date of a file";
    if (!difference->is_unsteady)
        return "something that no pin holds still";
    if (text_equal(kind, "data"))
        return "uninitialized memory, or a random value";
    return "a random value, or the number of a process";
}
