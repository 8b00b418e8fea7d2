#include "wrappers/cc/names/leaks.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "formats/bitcode.h"
#include "formats/elf/elf.h"

#include <limits.h>

bool leaks_in_type_name(const struct call *call, struct span output)
{
    vec_each(prefix, &call->macro.all)
        if (span_find(output, text_format(" at %s", prefix->from)))
            return true;
    return false;
}

static bool source_spells(const char *source, const char *path)
{
    struct span text;
    bool spells = false;
    if (!file_map(source, &text))
        return false;
    for (struct span rest = text; rest.size && !spells;) {
        struct span line = span_take_line(&rest);
        spells = span_find(line, path) && (line.data[0] != '#' || span_find(line, "define"));
    }
    file_unmap(text);
    return spells;
}

static bool is_callers_own(const struct call *call, const char *path)
{
    vec_each(argument, &call->line.arguments) {
        if (argument->meaning == MEANS_DEFINE && strstr(argument->value, path))
            return true;
        if (is_source(argument) && source_spells(argument->value, path))
            return true;
    }
    return roots_exclude(&call->roots, path);
}

static bool is_source_name(const struct call *call, const char *path)
{
    vec_each(argument, &call->line.arguments)
        if (is_source(argument) && text_equal(argument->value, path))
            return true;
    if (!language_of_file(path) && !text_among(path_extension(path), ".y .yy .l .inc .inl .def .ipp"))
        return false;
    return path_exists(path);
}

/* The name may be followed by more of a message, and may itself hold the characters that start that. */
static const char *source_name_at(const struct call *call, struct span bytes)
{
    const char *text = text_copy(bytes.data, strnlen(bytes.data, smaller(bytes.size, PATH_MAX)));
    for (size_t end = 0; text[end]; end += text[end] != '\0') {
        end += strcspn(text + end, ":;'\"\\ \n");
        const char *path = text_copy(text, end);
        if (is_source_name(call, path)) {
            if (is_callers_own(call, path))
                return NULL;
            return path;
        }
    }
    return NULL;
}

static bool is_a_root(const struct rule *prefix)
{
    if (prefix->from[0] != '/' || !prefix->from[1])
        return false;
    return !text_after(prefix->to, prefix->from);
}

static const char *in_program(const struct call *call, struct span bytes)
{
    vec_each(prefix, &call->macro.all) {
        struct span rest = bytes;
        for (const char *at; is_a_root(prefix) && (at = span_find(rest, prefix->from));
             rest = span_from(rest, 1)) {
            rest = span_from(rest, (size_t)(at - rest.data));
            const char *path = source_name_at(call, rest);
            if (path)
                return path;
        }
    }
    return NULL;
}

/* A name or a directory is a whole string there. A path inside a string comes from a macro or an option. */
static const char *in_debug_data(const struct call *call, struct span bytes)
{
    for (struct span rest = bytes; rest.size;) {
        struct span string = {rest.data, strnlen(rest.data, rest.size)};
        rest = span_from(rest, string.size + (string.size < rest.size));
        if (!span_starts(string, "/"))
            continue;
        const char *path = text_copy(string.data, string.size);
        const struct rule *prefix = map_find(&call->debug.all, span_of(text_format("%s/", path)));
        if (prefix && is_a_root(prefix) && !text_after(path, prefix->to[0] == '/' ? prefix->to : "\n"))
            return path;
    }
    return NULL;
}

static const char *in_elf(const struct call *call, const struct elf *elf, bool in_debug_data_too)
{
    const char *path = NULL;
    for (size_t i = 0; i < elf->sections.count && !path; i++) {
        const struct section *section = &elf->sections.at[i];
        if (section->flags & SHF_ALLOC && section->type == SHT_PROGBITS && call->line.source_count)
            path = in_program(call, section->stored);
        else if (in_debug_data_too && !(section->flags & SHF_COMPRESSED) &&
                 text_among(section->name, ".debug_str .debug_line_str .debug_line .stabstr .ctf .BTF"))
            path = in_debug_data(call, section->stored);
    }
    return path;
}

const char *leaks_first(const struct call *call, struct span output, bool in_debug_data_too)
{
    struct elf elf;
    struct buffer inside = {0};
    if (elf_is(output)) {
        if (elf_open(&elf, output))
            return in_elf(call, &elf, in_debug_data_too);
        return NULL;
    }
    if (bitcode_is(output)) {
        if (bitcode_strings(output, &inside))
            return in_program(call, buffer_span(&inside));
        return NULL;
    }
    /* A precompiled file must name its sources. */
    if (span_starts(output, "CPCH") || span_starts(output, "gpch") || !call->line.source_count)
        return NULL;
    return in_program(call, output);
}
