#include "wrappers/generator/filter.h"

#include <ctype.h>

enum spelling { SPELL_C, SPELL_C_UTF8, SPELL_QUOTES, SPELL_RAW, SPELL_XML, SPELLINGS };

enum {
    /* bison escapes by the locale's rules, flex only quotes and backslashes, and byacc nothing. */
    IN_STRING = 1 << SPELL_C | 1 << SPELL_C_UTF8 | 1 << SPELL_QUOTES | 1 << SPELL_RAW,
    IN_COMMENT = 1 << SPELL_RAW,
    IN_MARKUP = 1 << SPELL_XML | 1 << SPELL_RAW,
};

/* How the lines that hold a path begin, after any indentation. A 0 stands for a line number. */
static const struct site {
    const char *lead;
    unsigned spellings;
    bool anywhere; /* The path may stand anywhere in the line, not only right after the lead. */
} sites[] = {
    {"#line 0 \"", IN_STRING, false},
    {"//line \"", IN_STRING, false},
    {"/* \"", IN_STRING, false},
    {"** \\file ", IN_COMMENT, false},
    {"* A Bison parser, automatically generated from <tt>", IN_STRING, false},
    {"digraph \"", IN_STRING, false},
    {"digraph ", IN_COMMENT, false},
    {"<filename>", IN_MARKUP, false},
    {"<title>", IN_MARKUP, false},
    {"input grammar: <span class=\"i\">", IN_MARKUP, false},
    {"/* Command-line: ", IN_COMMENT, true},
};

struct guard {
    const char *old, *new;
};

struct filter {
    map spelled[SPELLINGS]; /* The same rules in each spelling. */
    VEC(struct guard) guards;
    strings users_lines; /* Sorted. Only those that could be taken for the tool's. */
};

static void spell_byte(struct buffer *out, unsigned char byte, enum spelling spelling)
{
    static const char controls[] = "\a\b\f\n\r\t\v", letters[] = "abfnrtv", markup[] = "&<>\"";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    if (spelling == SPELL_XML && strchr(markup, byte))
        buffer_text(out, entities[strchr(markup, byte) - markup]);
    else if (spelling <= SPELL_QUOTES && strchr("\"\\", byte))
        buffer_format(out, "\\%c", byte);
    else if (spelling <= SPELL_C_UTF8 && strchr(controls, byte))
        buffer_format(out, "\\%c", letters[strchr(controls, byte) - controls]);
    else if (spelling <= SPELL_C_UTF8 && !isprint(byte))
        buffer_format(out, "\\%03o", byte);
    else
        buffer_byte(out, byte);
}

static const char *spell(const char *text, enum spelling spelling)
{
    struct buffer out = {0};
    for (size_t length; *text; text += length) {
        if (spelling == SPELL_C_UTF8)
            length = text_utf8_length(text);
        else
            length = 1;
        if (length > 1)
            buffer_add(&out, text, length);
        else
            spell_byte(&out, (unsigned char)*text, spelling), length = 1;
    }
    return buffer_string(&out);
}

/* The end of bison's guard for a file: capitals, with each run of other bytes as one underscore.
 * In a UTF-8 locale, some versions of m4 keep the bytes that are not UTF-8. */
static const char *guard_for(const char *path, bool keep_invalid_bytes)
{
    struct buffer out = {0};
    buffer_byte(&out, '_');
    for (size_t length; *path; path += length ? length : 1) {
        length = text_utf8_length(path);
        if (isalnum((unsigned char)*path) || (!length && keep_invalid_bytes))
            buffer_byte(&out, toupper((unsigned char)*path));
        else if (out.data[out.size - 1] != '_')
            buffer_byte(&out, '_');
    }
    buffer_text(&out, "_INCLUDED");
    return out.data;
}

static struct span trimmed(struct span line)
{
    while (line.size && isspace((unsigned char)line.data[0]))
        line = span_from(line, 1);
    while (line.size && isspace((unsigned char)line.data[line.size - 1]))
        line.size--;
    return line;
}

/* Returns how much of the line the lead covers, or 0. */
static size_t match_lead(struct span line, const char *lead)
{
    size_t at = 0;
    for (; *lead; lead++) {
        size_t start = at;
        while (*lead == '0' && at < line.size && isdigit((unsigned char)line.data[at]))
            at++;
        if (at == start && (at == line.size || line.data[at++] != *lead))
            return 0;
    }
    return at;
}

static const struct site *site_of(struct span line, size_t *length)
{
    for (const struct site *site = sites; site < sites + COUNT(sites); site++)
        if ((*length = match_lead(line, site->lead)))
            return site;
    return NULL;
}

static bool may_hold_guard(struct span line)
{
    return span_starts(line, "#") && span_find(line, "YY_") && span_find(line, "_INCLUDED");
}

static int by_text(const void *a, const void *b)
{
    return strcmp(a, *(const char *const *)b);
}

static bool is_users_line(const struct filter *filter, struct span line)
{
    const strings *lines = &filter->users_lines;
    if (!lines->count)
        return false;
    return bsearch(text_copy(line.data, line.size), lines->at, lines->count, sizeof *lines->at, by_text);
}

struct filter *filter_new(const map *rules, struct span input, const strings *outputs)
{
    struct filter *filter = pool_alloc(1, sizeof *filter);
    for (enum spelling spelling = 0; spelling < SPELLINGS; spelling++) {
        vec_each(rule, rules) {
            struct rule spelled = *rule;
            spelled.from = spell(rule->from, spelling);
            spelled.to = spell(rule->to, spelling);
            vec_push(&filter->spelled[spelling], spelled);
        }
    }
    vec_each(output, outputs)
        for (int keep = 0; keep < 2 && map_path(rules, *output) != *output; keep++)
            vec_push(&filter->guards,
                     (struct guard){guard_for(*output, keep), guard_for(map_path(rules, *output), false)});
    for (size_t length; input.size;) {
        struct span line = trimmed(span_take_line(&input));
        /* Code in braces may start on the line of its rule, and then starts a line of the output. */
        for (const char *hash;
             !site_of(line, &length) && line.size > 1 && (hash = memchr(line.data + 1, '#', line.size - 1));)
            line = span_from(line, (size_t)(hash - line.data));
        if (site_of(line, &length) || may_hold_guard(line))
            vec_push(&filter->users_lines, text_copy(line.data, line.size));
    }
    strings_sort(&filter->users_lines);
    return filter;
}

/* The strongest rule in any of the site's spellings. */
static const struct rule *rule_at(const struct filter *filter, const struct site *site, struct span path)
{
    const struct rule *best = NULL;
    ptrdiff_t best_rank = -1;
    for (enum spelling spelling = 0; spelling < SPELLINGS; spelling++) {
        const map *rules = &filter->spelled[spelling];
        const struct rule *rule = NULL;
        if (site->spellings & 1U << spelling)
            rule = map_find(rules, path);
        if (rule && rule - rules->at > best_rank) {
            best = rule;
            best_rank = rule - rules->at;
        }
    }
    return best;
}

/* Writes the start of `rest` anew, and returns how much of it was used. A path may run past its line. */
static size_t map_line(const struct filter *filter, struct span line, struct span rest, struct buffer *out)
{
    size_t lead, length;
    const struct site *site = site_of(line, &lead);
    if ((!site && !may_hold_guard(line)) || is_users_line(filter, line))
        return 0;
    if (site && site->anywhere) {
        buffer_text(out, map_text(&filter->spelled[SPELL_RAW], text_copy(line.data, line.size)));
        return line.size;
    }
    const struct rule *rule = NULL;
    if (site)
        rule = rule_at(filter, site, span_from(rest, lead));
    if (rule) {
        buffer_add(out, line.data, lead);
        buffer_text(out, rule_replacement(rule, span_from(rest, lead), &length));
        return lead + length;
    }
    vec_each(guard, &filter->guards) {
        const char *found = NULL;
        if (!site)
            found = span_find(line, guard->old);
        if (found) {
            buffer_add(out, line.data, (size_t)(found - line.data));
            buffer_text(out, guard->new);
            return (size_t)(found - line.data) + strlen(guard->old);
        }
    }
    return 0;
}

struct span filter_apply(const struct filter *filter, struct span text)
{
    struct buffer out = {0};
    while (text.size) {
        struct span ahead = text, line = trimmed(span_take_line(&ahead));
        size_t indent = 0;
        if (line.size)
            indent = (size_t)(line.data - text.data);
        buffer_add(&out, text.data, indent);
        text = span_from(text, indent);
        text = span_from(text, map_line(filter, line, text, &out));
        struct span tail = span_take_line(&text);
        buffer_add(&out, tail.data, tail.size);
    }
    return buffer_span(&out);
}
