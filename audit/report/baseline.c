#include "audit/report/baseline.h"

#include "audit/shapes.h"
#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"

#include <ctype.h>

static const char first_line[] = "rbcc-baseline 1";

static const char *without_roots(const struct audit_options *options, const char *text)
{
    hits found = {0};
    struct buffer out = {0};
    size_t copied = 0;
    search_run(options->search, span_of(text), false, &found);
    vec_each(hit, &found) {
        buffer_format(&out, "%.*s<root>", (int)(hit->offset - copied), text + copied);
        copied = hit->offset + hit->length;
    }
    buffer_text(&out, text + copied);
    return buffer_string(&out);
}

/* What is embedded is named by its offset, which any change moves. */
static const char *member_key(const struct audit_options *options, const char *member)
{
    strings parts = strings_split(member, "!");
    vec_each(part, &parts) {
        if (text_after(*part, "@0x") || text_after(*part, "address 0x")) {
            *part = "@";
            continue;
        }
        const char *name =
            without_roots(options, text_format("/%s", *part + (text_after(*part, "./") ? 2 : 0)));
        *part = name + (name[0] == '/');
    }
    return strings_join(&parts, "!");
}

/* A space ends the path, unless more of a path follows it. */
static size_t path_length(const char *text)
{
    static const char ends[] = " \t\"'`:;,()=";
    size_t length = strcspn(text, ends);
    while (text[length] == ' ' && isalnum((unsigned char)text[length + 1])) {
        const char *word = text + length + 1;
        size_t more = strcspn(word, ends);
        if (!memchr(word, '/', more))
            break;
        length += 1 + more;
    }
    return length;
}

static const char *path_key(const struct audit_options *options, const struct finding *finding)
{
    const char *rest = finding->path + finding->length;
    if (finding->sought == SOUGHT_MATCH)
        return without_roots(options, text_copy(finding->path, finding->length));
    if (finding->spelling == SPELLED_IN_UTF16 || finding->spelling == SPELLED_IN_UTF32)
        rest = finding->path + strlen(finding->root);
    rest = without_roots(options, text_copy(rest, path_length(rest)));
    if (!finding->root || finding->sought != SOUGHT_ROOT)
        return text_format("<name>%s", rest[0] == '/' ? rest : "");
    /* Where the root is a guess, the directories below it may be the build's too. */
    if (!strings_contain(&options->roots, finding->root) && shapes_is_directory(finding->root))
        return text_format("<root>/.../%s", path_base(span_replace(span_of(rest), "\\", "/").data));
    return text_format("<root>%s", rest);
}

const char *baseline_key(const struct audit_options *options, const char *file, const char *member,
                         const char *kind, const struct finding *finding)
{
    const char *name = without_roots(options, path_normal(file));
    if (member)
        name = text_format("%s!%s", name, member_key(options, member));
    return text_format("%s %s: %s", kind, text_printable(name), text_printable(path_key(options, finding)));
}

bool baseline_read(const char *path, strings *keys)
{
    struct buffer text = {0};
    bool has_begun = false;
    if (!file_read(path, &text))
        return false;
    if (strlen(text.data) != text.size)
        return fail("%s: holds NUL bytes; save it as UTF-8, not UTF-16", path);
    strings lines = strings_split(span_without_bom(buffer_span(&text)).data, "\r\n");
    vec_each(each, &lines) {
        char *line = (char *)*each + strspn(*each, " \t");
        for (size_t end = strlen(line); end && strchr(" \t", line[end - 1]); end--)
            line[end - 1] = '\0';
        if (!*line || *line == '#')
            continue;
        if (has_begun)
            vec_push(keys, line);
        else if (text_after(line, "rbcc-baseline ") && !text_equal(line, first_line))
            return fail("%s: '%s' is a later format than this version reads", path, line);
        else if (!text_equal(line, first_line))
            break;
        has_begun = true;
    }
    if (!has_begun)
        return fail("%s: not a baseline, since it does not start with '%s'; --write-baseline makes one", path,
                    first_line);
    strings_sort(keys);
    return true;
}

bool baseline_may_replace(const char *path)
{
    if (!file_head(path, 1).size || baseline_read(path, &(strings){0}))
        return true;
    return fail("%s exists and is not a baseline, so --write-baseline will not replace it", path);
}

bool baseline_write(const char *path, strings *keys)
{
    struct buffer out = {0};
    strings_sort(keys);
    buffer_format(&out, "%s\n", first_line);
    vec_each(key, keys)
        if (key == keys->at || !text_equal(key[-1], *key))
            buffer_format(&out, "%s\n", *key);
    return replace_file(path, buffer_span(&out));
}
