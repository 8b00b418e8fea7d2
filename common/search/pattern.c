#include "common/search/pattern.h"

#include "common/base/error.h"
#include "common/os/file.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pattern {
    pcre2_code *code;
    const char *source;
};

static void set_error(const char *source, int number)
{
    PCRE2_UCHAR message[256];
    pcre2_get_error_message(number, message, sizeof message);
    error_set("pattern '%s': %s", source, (const char *)message);
}

const struct pattern *pattern_new(const char *source)
{
    int number;
    PCRE2_SIZE offset;
    struct pattern *pattern = pool_alloc(1, sizeof *pattern);
    pattern->source = source;
    pattern->code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, PCRE2_MULTILINE, &number, &offset, NULL);
    if (!pattern->code) {
        set_error(source, number);
        return NULL;
    }
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
    return pattern;
}

bool pattern_read_file(const char *path, patterns *list)
{
    struct buffer text = {0};
    if (!file_read(path, &text))
        return false;
    if (strlen(text.data) != text.size)
        return fail("%s: holds NUL bytes; save it as UTF-8, not UTF-16", path);
    strings lines = strings_split(span_without_bom(buffer_span(&text)).data, "\r\n");
    vec_each(line, &lines) {
        char *source = (char *)*line + strspn(*line, " \t");
        for (size_t end = strlen(source);
             end > 1 && strchr(" \t", source[end - 1]) && source[end - 2] != '\\'; end--)
            source[end - 1] = '\0';
        if (!*source || *source == '#')
            continue;
        vec_push(list, pattern_new(source));
        if (!list->at[list->count - 1])
            return fail_in("%s", path);
    }
    return true;
}

enum match pattern_find(const struct pattern *pattern, struct span bytes, size_t offset, struct span *found)
{
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    int result =
        pcre2_match(pattern->code, (PCRE2_SPTR)bytes.data, bytes.size, offset, PCRE2_NOTEMPTY, data, NULL);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT) /* The interpreter keeps its stack on the heap. */
        result = pcre2_match(pattern->code, (PCRE2_SPTR)bytes.data, bytes.size, offset,
                             PCRE2_NOTEMPTY | PCRE2_NO_JIT, data, NULL);
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(data);
    if (result >= 0)
        *found = (struct span){bytes.data + ends[0], ends[1] > ends[0] ? ends[1] - ends[0] : 0};
    pcre2_match_data_free(data);
    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        set_error(pattern->source, result);
    if (result >= 0)
        return MATCH_FOUND;
    if (result == PCRE2_ERROR_NOMATCH)
        return MATCH_NONE;
    return MATCH_ERROR;
}

bool pattern_matches(const struct pattern *pattern, const char *text)
{
    return pattern_find(pattern, span_of(text), 0, &(struct span){0}) == MATCH_FOUND;
}

const char *pattern_source(const struct pattern *pattern)
{
    return pattern->source;
}
