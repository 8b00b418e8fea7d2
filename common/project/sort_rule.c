#include "common/project/sort_rule.h"

#include "common/base/error.h"
#include "common/os/path.h"
#include "common/project/globs.h"

static const char *perf_files[] = {"pmu-events.c"}, *perf_keys[] = {"topic"};

/* The order that perf's jevents has given since it sorts its directories. */
static const struct sort_rule built_in[] = {
    {"pmu-events",
     {perf_files, 1, 0},
     "^pme_",
     {perf_keys, 1, 0},
     END_LAST_ROW,
     true,
     "pme_test_",
     "pmu_events_table",
     ".json",
     "pmu_event",
     4},
};

static bool take_word(struct sort_rule *rule, const char *word)
{
    static const struct {
        const char *word;
        enum table_end end;
        bool orders_tables;
    } choices[] = {
        {"end=last", END_LAST_ROW, false}, {"end=none", END_NONE, false}, {"order=name", END_GUESSED, true}};
    const char *value = word + strcspn(word, "=") + (strchr(word, '=') != NULL);
    for (size_t i = 0; i < COUNT(choices); i++) {
        if (strcasecmp(word, choices[i].word) != 0)
            continue;
        if (choices[i].end)
            rule->end = choices[i].end;
        rule->orders_tables |= choices[i].orders_tables;
        return true;
    }
    const char *name = text_copy(word, *value ? (size_t)(value - word) : 0);
    if (strcasecmp(name, "file=") == 0) {
        vec_push(&rule->files, value);
    } else if (strcasecmp(name, "key=") == 0) {
        strings keys = strings_split(value, "+,");
        strings_append(&rule->keys, &keys);
    } else if (strcasecmp(name, "table=") == 0) {
        rule->table = value;
    } else {
        return fail("'%s' is not pmu-events, file=GLOB, table=REGEX, key=FIELD+FIELD, end=last, end=none or "
                    "order=name",
                    word);
    }
    return true;
}

bool sort_rule_parse(const char *text, struct sort_rule *rule)
{
    for (size_t i = 0; i < COUNT(built_in); i++) {
        *rule = built_in[i];
        if (strcasecmp(text, rule->text) == 0)
            return true;
    }
    *rule = (struct sort_rule){.text = text};
    strings words = strings_split(text, " \t");
    vec_each(word, &words)
        if (!take_word(rule, *word))
            return false;
    if (!rule->table || !rule->keys.count)
        return fail("the rule '%s' needs table=REGEX and key=FIELD", text);
    return true;
}

size_t sort_rule_key_number(const char *key)
{
    if (key[strspn(key, "0123456789")])
        return 0;
    return strtoul(key, NULL, 10);
}

bool sort_rules_from(const struct settings *settings, sort_rules *rules)
{
    vec_each(text, &settings->sort) {
        struct sort_rule rule;
        if (strcasecmp(*text, "none") == 0 || text_equal(*text, "0"))
            continue;
        if (!sort_rule_parse(*text, &rule) ||
            (!rule.files.count &&
             !fail("the rule '%s' needs file=GLOB, to say which sources hold its tables", *text)))
            return fail_in("%s", getenv("RBCC_SORT") ? "RBCC_SORT" : text_format("%s: sort", settings->file));
        vec_push(rules, rule);
    }
    return true;
}

sort_rules sort_rules_for_source(const sort_rules *rules, const struct roots *roots, const char *source)
{
    sort_rules fitting = {0};
    vec_each(rule, rules) {
        bool has_directory = false;
        vec_each(glob, &rule->files)
            has_directory |= strchr(*glob, '/') != NULL;
        if (globs_match(&rule->files, path_base(source)) ||
            (has_directory && globs_match(&rule->files, roots_name(roots, source))))
            vec_push(&fitting, *rule);
    }
    return fitting;
}
