#include "rewriter/installed/flags.h"

#include <ctype.h>

enum meaning { SEARCH_PATH, RUN_PATH, SYSTEM_ROOT, PREFIX_MAP };

/* A space stands for any blanks. Of two that end alike, the longer comes first. */
static const struct flag {
    const char *name;
    enum meaning meaning;
    bool is_ambiguous; /* Other programs have it too, as in `find -L DIR` and `chmod -R DIR`. */
} flags[] = {
    {"-I", SEARCH_PATH, false},
    {"-L", SEARCH_PATH, false},
    {"-I ", SEARCH_PATH, true},
    {"-L ", SEARCH_PATH, true},
    {"-isystem", SEARCH_PATH, false},
    {"-isystem ", SEARCH_PATH, false},
    {"-idirafter", SEARCH_PATH, false},
    {"-idirafter ", SEARCH_PATH, false},
    {"-iquote", SEARCH_PATH, false},
    {"-iquote ", SEARCH_PATH, false},
    {"--sysroot=", SYSTEM_ROOT, false},
    {"--sysroot ", SYSTEM_ROOT, false},
    {"-isysroot", SYSTEM_ROOT, false},
    {"-isysroot ", SYSTEM_ROOT, false},
    {"-ffile-prefix-map=", PREFIX_MAP, false},
    {"-fdebug-prefix-map=", PREFIX_MAP, false},
    {"-fmacro-prefix-map=", PREFIX_MAP, false},
    {"-fprofile-prefix-map=", PREFIX_MAP, false},
    {"-fcoverage-prefix-map=", PREFIX_MAP, false},
    {"--debug-prefix-map=", PREFIX_MAP, false},
    {"--debug-prefix-map ", PREFIX_MAP, false},
    {"--debug-prefix-map,", PREFIX_MAP, false},
    {"--remap-path-prefix=", PREFIX_MAP, false},
    {"--remap-path-prefix ", PREFIX_MAP, false},
    {"-Xlinker -rpath -Xlinker ", RUN_PATH, false},
    {"-Xlinker -rpath=", RUN_PATH, false},
    {"-rpath -Wl,", RUN_PATH, false},
    {"--rpath -Wl,", RUN_PATH, false},
    {"-rpath-link -Wl,", RUN_PATH, false},
    {"-R -Wl,", RUN_PATH, false},
    {"-R ", RUN_PATH, true},
    {"-rpath ", RUN_PATH, false},
    {"-rpath-link ", RUN_PATH, false},
    {"-rpath,", RUN_PATH, false},
    {"-rpath=", RUN_PATH, false},
    {"--rpath,", RUN_PATH, false},
    {"--rpath=", RUN_PATH, false},
    {"-rpath-link,", RUN_PATH, false},
    {"-rpath-link=", RUN_PATH, false},
    {"-R", RUN_PATH, false},
    {"-R,", RUN_PATH, false},
    {"-L,", SEARCH_PATH, false},
};

/* No look backwards goes further, so a long line takes linear time. */
enum { LONGEST_WORD = 4096 };

static bool is_among(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static char last_byte(struct span text)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): the size is that of the text. */
    return (char)(text.size ? text.data[text.size - 1] : '\0');
}

static char first_byte(struct span text)
{
    return (char)(text.size ? text.data[0] : '\0');
}

static struct span without_final_blanks(struct span text)
{
    while (isblank((unsigned char)last_byte(text)))
        text.size--;
    return text;
}

static struct span without_first_blanks(struct span text)
{
    while (isblank((unsigned char)first_byte(text)))
        text = span_from(text, 1);
    return text;
}

static struct span last_word(struct span text)
{
    text = without_final_blanks(text);
    size_t start = text.size;
    while (start && text.size - start < LONGEST_WORD && !isblank((unsigned char)text.data[start - 1]))
        start--;
    return span_from(text, start);
}

static bool take_suffix(struct span *text, const char *suffix)
{
    struct span left = *text;
    for (size_t i = strlen(suffix); i-- > 0;) {
        if (suffix[i] == ' ' && isblank((unsigned char)last_byte(left)))
            left = without_final_blanks(left);
        else if (last_byte(left) == suffix[i])
            left.size--;
        else
            return false;
    }
    *text = left;
    return true;
}

/* Takes a quotation mark, which may be escaped, off the end, and returns it; or "". */
static const char *take_quote(struct span *text)
{
    static const char *const quotes[] = {"\\\"", "\"", "'"};
    for (size_t i = 0; i < COUNT(quotes); i++)
        if (take_suffix(text, quotes[i]))
            return quotes[i];
    return "";
}

size_t flags_path_size(const struct line_edit *edit)
{
    struct span rest = edit->rest;
    size_t size = strlen(edit->rule->from);
    for (int depth = 0; size < rest.size; size++) {
        struct span here = span_from(rest, size);
        if (span_starts(here, "$(") || span_starts(here, "${")) {
            depth++;
            size++;
        } else if (depth && is_among(here.data[0], ")}")) {
            depth--;
        } else if (span_starts(here, "\\ ")) {
            size++;
        } else if (is_among(here.data[0], depth ? "\r\n" : " \t\r\n\"'`\\;:,()[]{}<>|&")) {
            break;
        }
    }
    return size;
}

static bool starts_flag(struct span word)
{
    if (is_among(first_byte(word), "\"'"))
        word = span_from(word, 1);
    return first_byte(word) == '-';
}

/* Takes the flag's name off the end of the text. */
static const struct flag *take_flag(struct span *text)
{
    for (const struct flag *flag = flags; flag < flags + COUNT(flags); flag++) {
        struct span left = *text;
        if (!take_suffix(&left, flag->name))
            continue;
        if (!left.size || is_among(last_byte(left), " \t\"'=:;,([{>")) {
            *text = left;
            return flag;
        }
    }
    return NULL;
}

static struct span last_bytes(struct span text)
{
    return span_from(text, text.size > LONGEST_WORD ? text.size - LONGEST_WORD : 0);
}

/* Judges by the start of the last command, or else of the line. */
static bool holds_flags(struct span line)
{
    static const char *const compilers[] = {"cc ", "CC", "++ "};
    static const char *const lists[] = {"FLAGS", "flags", "LIBS", "libs", "Libs", "INCLUDES"};
    line = last_bytes(line);
    size_t start = line.size;
    while (start && !is_among(line.data[start - 1], ";&|`["))
        start--;
    line = span_from(line, start);
    if (span_find(line, "find ") || span_find(line, "test ") || span_find(line, "chmod "))
        return false;
    for (size_t i = 0; i < COUNT(compilers); i++)
        if (span_find(line, compilers[i]))
            return true;
    /* The list must be what the line sets. Any command may take such a variable as its options. */
    line.size = strcspn(text_copy(line.data, line.size), "$");
    for (size_t i = 0; i < COUNT(lists); i++)
        if (span_find(line, lists[i]))
            return true;
    return false;
}

static size_t count_of(struct span text, char byte)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == byte;
    return count;
}

/* A quotation mark or a bracket ends the flag only if it closes one that is open. */
static bool ends_flag(struct span before, struct span after)
{
    char next = first_byte(after);
    before = last_bytes(before);
    if (next == '\\' && after.size > 1 && after.data[1] == '"')
        return true;
    if (is_among(next, "\"'`")) {
        return (count_of(before, next) % 2) && !(after.size > 1 && is_among(after.data[1], "/$"));
    }
    if (next == ')')
        return count_of(before, '(') > count_of(before, ')');
    return !after.size || is_among(next, " \t\r\n\\;,]}>");
}

/* Joins what stands around the flag, less one separator. */
static bool close_gap(struct line_edit *edit, struct span before, struct span after)
{
    struct span next = without_first_blanks(after);
    if (last_byte(before) == ';' && is_among(first_byte(after), ";\">"))
        before.size--;
    else if (first_byte(after) == ';' && (last_byte(before) == '"' || starts_flag(span_from(after, 1))))
        after = span_from(after, 1);
    else if (isblank((unsigned char)last_byte(before)) && without_final_blanks(before).size)
        before = without_final_blanks(before);
    else if (last_byte(before) != '=') /* In `X=FLAG more`, the blank must stay. */
        after = next;
    buffer_truncate(&edit->done, before.size);
    edit->rest = after;
    return true;
}

/* An empty string is a fine value, but as an argument it would be taken for a file. */
static bool remove_quoted(struct line_edit *edit, struct span before, struct span after, const char *quote)
{
    struct span outside = {before.data, before.size - strlen(quote)},
                beyond = span_from(after, strlen(quote));
    const char *word = text_copy(last_word(outside).data, last_word(outside).size);
    bool is_spaced = isblank((unsigned char)last_byte(outside)) &&
                     (!beyond.size || isspace((unsigned char)beyond.data[0]));
    bool is_compiler = text_ends(word, "cc") || text_ends(word, "++") ||
                       text_among(word, "clang $CC $CXX $(CC) $(CXX) ${CC} ${CXX}");
    bool is_name = *word && !word[strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
    if (is_spaced && (is_compiler || (word[0] == '-' && isalpha((unsigned char)word[1]) && word[1] != 'X')))
        return close_gap(edit, outside, beyond);
    if (is_name || text_ends(word, "=") || text_ends(word, ":") || text_among(word, "=> echo return"))
        return close_gap(edit, before, after);
    return false;
}

/* In -Wl,A,B and its kin, the other items stay. */
static bool remove_passed_on(struct line_edit *edit, struct span *before, struct span after, bool *removed)
{
    struct span left = *before, word = last_word(left);
    if (!span_find(word, "LINKER:") && !span_find(word, "-Wl,") && !span_find(word, "-Wa,") &&
        !span_find(word, "-Wp,"))
        return false;
    if (take_suffix(&left, "LINKER:")) { /* CMake's spelling of -Wl. */
        *removed = first_byte(after) == ',';
        if (*removed) {
            buffer_truncate(&edit->done, before->size);
            edit->rest = span_from(after, 1);
        }
        *before = left;
        return true;
    }
    bool is_first = take_suffix(&left, "-Wl,") || take_suffix(&left, "-Wa,") || take_suffix(&left, "-Wp,");
    *removed = !is_first || first_byte(after) == ',';
    if (*removed) {
        buffer_truncate(&edit->done, before->size - 1);
        edit->rest = after;
    }
    *before = left;
    return true;
}

bool flags_remove_item(struct line_edit *edit, char separator)
{
    struct span after = span_from(edit->rest, flags_path_size(edit));
    while (separator == ';' && after.size && !is_among(after.data[0], ";\">\r\n"))
        after = span_from(after, 1);
    if (last_byte(buffer_span(&edit->done)) == separator)
        buffer_truncate(&edit->done, edit->done.size - 1);
    else if (first_byte(after) == separator)
        after = span_from(after, 1);
    edit->rest = after;
    return true;
}

/* True if the text ends in a run path's flag and some directories of its list. */
static bool continues_run_path(struct span text)
{
    size_t start = text.size - last_word(text).size;
    if (last_byte(text) != ':')
        return false;
    while (text.size > start && !is_among(last_byte(text), ",="))
        text.size--;
    const struct flag *flag = take_flag(&text);
    return flag && flag->meaning == RUN_PATH;
}

static bool stays_when_staged(const struct line_edit *edit, const struct flag *flag)
{
    if (flag->meaning == SYSTEM_ROOT)
        return flags_path_size(edit) > strlen(edit->rule->from) + 1;
    return flag->meaning != PREFIX_MAP;
}

bool flags_remove(struct line_edit *edit)
{
    struct span before = buffer_span(&edit->done), after = span_from(edit->rest, flags_path_size(edit));
    if (!edit->rule->is_staging && continues_run_path(before))
        return flags_remove_item(edit, ':');
    const char *quote = take_quote(&before);
    const struct flag *flag = take_flag(&before);
    if (!flag)
        return false;
    if (edit->rule->is_staging && stays_when_staged(edit, flag))
        return false;
    if (flag->is_ambiguous && !holds_flags(before))
        return false;
    if (first_byte(after) == ':') {
        if (flag->meaning != RUN_PATH)
            return false;
        return flags_remove_item(edit, ':');
    }
    if (*quote) {
        const char *end = span_find(
            (struct span){after.data, after.size < LONGEST_WORD ? after.size : LONGEST_WORD}, quote);
        if (!end)
            return false;
        after = span_from(after, (size_t)(end - after.data) + strlen(quote));
    }
    if (!ends_flag(before, after))
        return false;
    bool removed = false;
    bool is_passed_on =
        last_byte(before) == ',' || take_suffix(&(struct span){before.data, before.size}, "LINKER:");
    if (is_passed_on && !remove_passed_on(edit, &before, after, &removed))
        return false;
    if (removed)
        return true;
    /* After -Xclang and its kin, the next word would take the flag's place. */
    if (first_byte(after) == ',')
        return false;
    if (span_starts(last_word(before), "-X") && isblank((unsigned char)last_byte(before)))
        return false;
    struct span outside = before, next = without_first_blanks(after);
    const char *around = take_quote(&outside);
    if (*around && span_starts(after, around))
        return remove_quoted(edit, before, after, around);
    /* In a quotation, a space may be part of the path. */
    if (*around && next.size < after.size && map_is_name_byte(first_byte(next)) && !starts_flag(next))
        return false;
    return close_gap(edit, before, after);
}
