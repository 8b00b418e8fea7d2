#include "rewriter/installed/text.h"

#include "common/base/encoding.h"
#include "common/os/path.h"
#include "common/project/link_directory.h"
#include "rewriter/installed/context.h"
#include "rewriter/installed/flags.h"

#include <ctype.h>
#include <sys/stat.h>

/* These look like text, but count or sign their bytes. */
static const char *const measured_starts[] = {"%PDF-", "!<arch>", "!<thin>", "-----BEGIN PGP SIGNED",
                                              "07070"};
static const char *const measured_marks[] = {"\n# SIG # Begin signature block", "\nCRCsum=\"",
                                             "\n\037\nTag Table:"};

/* By convention, no system has this directory. */
#define NOWHERE "/nonexistent"

struct editing {
    const struct rewrite_options *options;
    map rules; /* The rules, also in the spelling with escaped spaces. */
    bool is_libtool, is_cmake;
    struct context context;
    struct span line_above;
    bool breaks_line; /* A path that the line uses now leads nowhere. */
};

/* UTF-8 stands for every encoding in which ASCII is itself. */
static enum encoding encoding_of(struct span bytes)
{
    if (span_starts(bytes, "\xff\xfe"))
        return ENCODING_UTF16LE;
    if (span_starts(bytes, "\xfe\xff"))
        return ENCODING_UTF16BE;
    return ENCODING_UTF8;
}

/* PHP writes a string with its length, as in s:3:"abc". It may have several lines, so nothing in such a file
 * is safe to change. */
static bool has_php_strings(struct span text)
{
    for (const char *at; (at = span_find(text, "s:"));) {
        text = span_from(text, (size_t)(at - text.data) + strlen("s:"));
        size_t digits = 0;
        while (digits < text.size && isdigit((unsigned char)text.data[digits]))
            digits++;
        struct span rest = span_from(text, digits);
        if (digits && (span_starts(rest, ":\"") || span_starts(rest, ":\\\"")))
            return true;
    }
    return false;
}

bool installed_is_text(struct span bytes)
{
    struct buffer narrow = {0};
    if (encoding_of(bytes) != ENCODING_UTF8) {
        if (!encoding_convert(bytes, encoding_of(bytes), ENCODING_UTF8, &narrow))
            return false;
        bytes = buffer_span(&narrow);
    }
    for (size_t i = 0; i < bytes.size; i++)
        if ((uint8_t)bytes.data[i] < ' ' &&
            (!bytes.data[i] || !strchr("\n\t\r\f\v\a\b\033\032", bytes.data[i])))
            return false;
    for (size_t i = 0; i < COUNT(measured_starts); i++)
        if (span_starts(bytes, measured_starts[i]))
            return false;
    for (size_t i = 0; i < COUNT(measured_marks); i++)
        if (span_find(bytes, measured_marks[i]))
            return false;
    return !has_php_strings(bytes);
}

/* Each language has its own way to quote the other bytes. */
static bool needs_no_quoting(const char *path)
{
    while (*path == '/' || map_is_name_byte(*path))
        path++;
    return !*path;
}

static bool name_library(struct line_edit *edit)
{
    size_t size = flags_path_size(edit);
    const char *name = text_after(path_base(text_copy(edit->rest.data, size)), "lib");
    if (!name || !text_among(path_extension(name), ".la .a .so"))
        return false;
    buffer_format(&edit->done, "-l%s", path_with_extension(name, ""));
    edit->rest = span_from(edit->rest, size);
    return true;
}

/* True if the text ends at the start of an item of a quoted list, which follows a property with this end. */
static bool is_in_property(const struct editing *editing, struct span text, const char *ending)
{
    enum { LONGEST_LIST = 1 << 14 };
    size_t start = text.size;
    if (!editing->is_cmake || !start || !strchr("\";", text.data[start - 1]))
        return false;
    while (start && text.size - start < LONGEST_LIST && text.data[start - 1] != '"')
        start--;
    const char *lead = text_format("%s \"", ending);
    if (start < strlen(lead))
        return false;
    return span_starts(span_from(text, start - strlen(lead)), lead);
}

/* Without its staging directory, a path names a part of the real system. That is what a reader of the
 * installed file wants, but a command that cleared the stage must not clear the system. */
static bool may_cut_staging(const struct editing *editing, const struct line_edit *edit, struct span line)
{
    struct span after = span_from(edit->rest, strlen(edit->rule->from));
    const struct context *context = &editing->context;
    struct stat status;
    bool names_more =
        after.size > 1 && after.data[0] == '/' && (map_is_name_byte(after.data[1]) || after.data[1] == '/');
    if (!names_more)
        return context->is_inert;
    if (context_removes_files(line))
        return false;
    if (context->is_inert || span_starts(line, "#!"))
        return true;
    /* What a file of an unknown kind does with a directory is not known, so that must be a package's own. */
    strings parts =
        strings_split(text_copy(after.data, flags_path_size(edit) - strlen(edit->rule->from)), "/");
    bool is_known = context->is_script || context->describes_build || span_starts(line, "#");
    if (!context->removes_files && (is_known || parts.count > 2))
        return true;
    if (stat(text_copy(edit->rest.data, flags_path_size(edit)), &status) != 0)
        return false;
    return S_ISREG(status.st_mode);
}

/* A root of one part, such as /build or /app, also starts URLs and the paths of other systems. */
static bool is_surely_a_path(const struct editing *editing, const struct line_edit *edit)
{
    struct span before = buffer_span(&edit->done);
    if (strchr(edit->rule->from + 1, '/') || editing->context.describes_build)
        return true;
    return span_starts(before, "#!") || span_starts(before, "#line ");
}

/* A relative name would mean the directory of whoever runs or reads the file. */
static const char *nowhere(const char *relative)
{
    const char *name = path_normal(path_join(NOWHERE, relative));
    if (path_inside(name, NOWHERE))
        return name;
    return NOWHERE;
}

static void replace_root(struct editing *editing, struct line_edit *edit)
{
    struct span before = buffer_span(&edit->done);
    const struct rule *rule = edit->rule;
    size_t length = strlen(rule->from);
    if (rule->is_staging || rule->to[0] == '/' || context_is_remark(&editing->context, before)) {
        buffer_text(&edit->done, rule_replacement(rule, edit->rest, &length));
    } else {
        editing->breaks_line |= context_is_used(&editing->context, before);
        buffer_text(&edit->done, nowhere(rule->to));
    }
    edit->rest = span_from(edit->rest, length);
}

/* False if the path is to stay, and be reported. */
static bool edit_path(struct editing *editing, struct line_edit *edit, struct span line)
{
    struct span before = buffer_span(&edit->done);
    bool is_gone = !edit->rule->is_staging;
    if (text_equal(edit->rule->from, edit->rule->to))
        return false;
    if (!context_is_remark(&editing->context, before) &&
        context_is_counted(editing->line_above, before, edit->rest, flags_path_size(edit)))
        return false;
    if (flags_remove(edit))
        return true;
    /* libtool and CMake stop at a library or a directory that is not there. */
    if (is_gone && editing->is_libtool && span_starts(before, "dependency_libs="))
        return name_library(edit);
    if (is_gone && is_in_property(editing, before, "_LINK_LIBRARIES"))
        return name_library(edit);
    if (is_gone && is_in_property(editing, before, "_DIRECTORIES"))
        return flags_remove_item(edit, ';');
    if (!needs_no_quoting(edit->rule->to) || !is_surely_a_path(editing, edit))
        return false;
    if (!is_gone && !may_cut_staging(editing, edit, line))
        return false;
    replace_root(editing, edit);
    return true;
}

/* As in $(top)/build, "$top"/build or a glob, where a short root is only the tail of another path. */
static bool follows_expansion(struct span before)
{
    enum { LONGEST_NAME = 256 };
    if (!before.size)
        return false;
    char last = before.data[before.size - 1];
    if (last != '"')
        return strchr(")}*?`", last);
    for (size_t at = before.size - 1;
         at-- > 0 && before.size - at < LONGEST_NAME && !strchr("\" \t=", before.data[at]);)
        if (before.data[at] == '$')
            return true;
    return false;
}

static struct span edit_paths(struct editing *editing, struct span line)
{
    struct line_edit edit = {.rest = line, .done = buffer_new()};
    while (edit.rest.size) {
        size_t at = line.size - edit.rest.size;
        edit.rule = map_find_in_text(&editing->rules, line, at);
        if (edit.rule && !follows_expansion((struct span){line.data, at}) && edit_path(editing, &edit, line))
            continue;
        size_t length = 1;
        if (edit.rule)
            length = strlen(edit.rule->from);
        buffer_add(&edit.done, edit.rest.data, length);
        edit.rest = span_from(edit.rest, length);
    }
    return buffer_span(&edit.done);
}

/* Spells include guards as bison would have from the mapped directory. */
static struct span edit_guards(const struct editing *editing, struct span line)
{
    hits found = {0};
    struct buffer out = {0};
    size_t copied = 0;
    search_run(editing->options->search, line, false, &found);
    vec_each(hit, &found) {
        if (hit->spelling != SPELLED_AS_GUARD)
            continue;
        buffer_add(&out, line.data + copied, hit->offset + 1 - copied);
        for (const char *at = text_format("%s/", map_path(&editing->rules, hit->root)); *at; at++)
            if (isalnum((unsigned char)*at))
                buffer_byte(&out, toupper((unsigned char)*at));
            else if (out.data[out.size - 1] != '_')
                buffer_byte(&out, '_');
        copied = hit->offset + hit->length;
    }
    buffer_add(&out, line.data + copied, line.size - copied);
    return buffer_span(&out);
}

static struct span edit_line(struct editing *editing, struct span line)
{
    if (span_find(line, LINK_DIRECTORY_MARK))
        line = span_of(link_directory_undo(text_copy(line.data, line.size)));
    if (map_may_occur(&editing->rules, line))
        line = edit_paths(editing, line);
    if (span_find(line, "_INCLUDED"))
        line = edit_guards(editing, line);
    return line;
}

static void show_line(struct buffer *out, const char *name, size_t number, char sign, struct span line)
{
    while (line.size && strchr("\r\n", line.data[line.size - 1]))
        line.size--;
    buffer_format(out, "%s:%zu: %c%s\n", text_printable(name), number, sign,
                  text_printable(text_copy(line.data, line.size)));
}

struct span installed_edit_text(const char *name, struct span bytes, const struct rewrite_options *options,
                                struct report *notes)
{
    struct editing editing = {options, map_escaped(&options->rules),
                              text_among(path_extension(name), ".la .lai"),
                              .is_cmake = text_ends(name, ".cmake"), .line_above = span_of("")};
    struct buffer narrow = {0}, out = {0}, wide = {0};
    enum encoding encoding = encoding_of(bytes);
    struct span rest = bytes;
    map_append(&editing.rules, &options->rules);
    map_sort_stably(&editing.rules);
    if (encoding != ENCODING_UTF8 && encoding_convert(bytes, encoding, ENCODING_UTF8, &narrow))
        rest = buffer_span(&narrow);
    if (!map_may_occur(&editing.rules, rest) && !span_find(rest, LINK_DIRECTORY_MARK) &&
        !span_find(rest, "_INCLUDED"))
        return bytes;
    buffer_add(&out, rest.data, rest.size - span_without_bom(rest).size);
    rest = span_without_bom(rest);
    editing.context = context_of(name, rest);
    for (size_t number = 1; rest.size; number++) {
        struct span old = span_take_line(&rest), new = edit_line(&editing, old);
        buffer_add(&out, new.data, new.size);
        if (options->check && !span_equal(old, new)) {
            show_line(&notes->results, name, number, '-', old);
            show_line(&notes->results, name, number, '+', new);
        }
        if (editing.breaks_line) {
            buffer_format(
                &notes->results,
                "%s:%zu: this line uses a path in the build tree, so it cannot work once installed\n",
                text_printable(name), number);
            report_raise(notes, OUTCOME_FINDINGS);
        }
        editing.breaks_line = false;
        editing.line_above = old;
    }
    if (encoding == ENCODING_UTF8)
        return buffer_span(&out);
    if (encoding_convert(buffer_span(&out), ENCODING_UTF8, encoding, &wide))
        return buffer_span(&wide);
    return bytes;
}
