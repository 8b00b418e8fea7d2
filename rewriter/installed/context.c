#include "rewriter/installed/context.h"

#include "common/os/path.h"

#include <ctype.h>

/* No look along a line goes further, so a long line takes linear time. */
enum { REACH = 1024 };

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

static size_t count_word(struct span text, const char *word, size_t most)
{
    size_t count = 0, length = strlen(word);
    for (const char *at, *start = text.data; count < most && (at = span_find(text, word));) {
        text = span_from(text, (size_t)(at - text.data) + length);
        if (at > start && is_word_byte(at[-1]))
            continue;
        if (!text.size || !is_word_byte(text.data[0]))
            count++;
    }
    return count;
}

bool context_removes_files(struct span text)
{
    static const char *const commands[] = {
        "rm",     "RM",        "rmdir",      "mv",     "chmod",       "chown", "rsync",  "delete",
        "unlink", "remove",    "rmtree",     "shred",  "remove_tree", "rm_rf", "REMOVE", "REMOVE_RECURSE",
        "rmSync", "rmdirSync", "unlinkSync", "Remove", "RemoveAll",   "del"};
    for (size_t i = 0; i < COUNT(commands); i++)
        if (count_word(text, commands[i], 1))
            return true;
    return false;
}

struct context context_of(const char *name, struct span text)
{
    const char *base = path_base(name), *extension = path_extension(name);
    bool is_makefile = strcasestr(base, "makefile") || text_equal(extension, ".mk");
    struct context context = {.text = text};
    context.is_script = is_makefile || span_starts(text, "#!") ||
                        text_among(extension, ".sh .bash .zsh .csh .ksh .py .pl .pm .rb .service");
    context.describes_build = is_makefile || text_among(extension, ".pc .la .lai .cmake") ||
                              text_ends(base, "-config") || text_ends(base, "Config.sh");
    context.removes_files = context_removes_files(text);
    context.is_inert = text_among(extension, ".pc .la .lai");
    return context;
}

static struct span without_indent(struct span line)
{
    size_t blanks = 0;
    while (blanks < line.size && blanks < REACH && isblank((unsigned char)line.data[blanks]))
        blanks++;
    return span_from(line, blanks);
}

static bool is_directive(struct span line, const char *name)
{
    line = without_indent(line);
    return span_starts(line, "#") && span_starts(without_indent(span_from(line, 1)), name);
}

bool context_is_remark(const struct context *context, struct span before)
{
    before = without_indent(before);
    if (is_directive(before, "include") || is_directive(before, "define") || is_directive(before, "if"))
        return false;
    if (is_directive(before, "line") || span_starts(before, "# ") || span_starts(before, "#\t"))
        return true;
    /* In a script, these may start a pattern or a path. */
    if (context->is_script || before.size > REACH || span_find(before, "*/"))
        return false;
    return span_starts(before, "/* ") || span_starts(before, "// ");
}

/* The name in NAME=VALUE or NAME = VALUE, where the value runs no command; or NULL. */
static const char *assigned_name(struct span line)
{
    size_t length = 0;
    line = without_indent(line);
    while (length < line.size && length < REACH && is_word_byte(line.data[length]))
        length++;
    struct span value = without_indent(span_from(line, length));
    if (!length || value.size > REACH || !span_starts(value, "="))
        return NULL;
    if (span_find(value, "`") || span_find(value, "(") || span_find(value, ";"))
        return NULL;
    value = without_indent(span_from(value, 1));
    if (span_find(value, " ") && !span_starts(value, "\"") && !span_starts(value, "'"))
        return NULL;
    return text_copy(line.data, length);
}

bool context_is_used(const struct context *context, struct span before)
{
    enum { LARGEST_SEARCHED = 1 << 20 };
    if (is_directive(before, "include"))
        return true;
    if (!context->is_script)
        return false;
    /* A variable that the script never reads does nothing, unless other programs read it. */
    const char *name = assigned_name(before);
    if (!name || text_ends(name, "PATH") || context->text.size > LARGEST_SEARCHED)
        return true;
    return count_word(context->text, name, 2) > 1;
}

static struct span last_part(struct span text)
{
    return span_from(text, text.size > REACH ? text.size - REACH : 0);
}

/* The size of the quoted string that holds the path, or else of the path. */
static size_t string_size(struct span before, struct span after, size_t path_size)
{
    const char *open = memrchr(before.data, '"', before.size), *close = memchr(after.data, '"', after.size);
    if (!open || !close)
        return path_size;
    return (size_t)(before.data + before.size - open) - 1 + (size_t)(close - after.data);
}

static bool has_number(struct span text, size_t size)
{
    if (count_word(text, text_format("%zu", size), 1))
        return true;
    return count_word(text, text_format("%zu", size + 1), 1);
}

/* As in bencode's 5:hello, Fortran's 5Hhello, or protobuf's one byte before the string. */
static bool follows_its_length(struct span before, size_t size)
{
    if (before.size == 1 && (uint8_t)before.data[0] == size)
        return true;
    if (before.size > 2 && span_starts(span_from(before, before.size - 2), "H "))
        before.size--;
    if (before.size < 2 || !strchr(":H", before.data[before.size - 1]))
        return false;
    return isdigit((unsigned char)before.data[before.size - 2]);
}

bool context_is_counted(struct span line_above, struct span before, struct span after, size_t path_size)
{
    enum { SHORT_LINE = 32 };
    before = last_part(before);
    if (after.size > REACH + path_size)
        after.size = REACH + path_size;
    /* LLVM's arrays count bytes after their escapes are read. */
    if (span_find(before, " x i8] c\""))
        return true;
    size_t size = string_size(before, after, path_size);
    if (follows_its_length(before, size))
        return true;
    if (line_above.size < SHORT_LINE && has_number(line_above, before.size + after.size - 1))
        return true;
    if (line_above.size < SHORT_LINE && has_number(line_above, size))
        return true;
    return has_number(before, size) || has_number(span_from(after, path_size), size);
}
