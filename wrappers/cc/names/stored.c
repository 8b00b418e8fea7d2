#include "wrappers/cc/names/stored.h"

#include "common/os/path.h"
#include "formats/bitcode.h"
#include "formats/elf/elf.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>

/* An alias, with any more of the name that a map covers, and what replaces that. */
struct site {
    char *at;
    const char *from, *to;
    size_t width; /* The bytes in a character, since L"" __FILE__ is a wide string. */
    char *end;    /* Of the string, if it may be shortened; else NULL. */
};

typedef VEC(struct site) sites;

/* As in the file, without the zeros after the last character, so that it fits either byte order. */
static struct span widened(const char *text, size_t width)
{
    size_t length = strlen(text);
    char *wide = pool_alloc(length, width);
    for (size_t i = 0; i < length; i++)
        wide[i * width] = text[i];
    return (struct span){wide, length * width - (width - 1)};
}

static const char *narrowed(struct span bytes, size_t width)
{
    struct buffer text = {0};
    for (size_t at = 0; at < bytes.size && bytes.data[at] && text.size < PATH_MAX; at += width)
        buffer_byte(&text, bytes.data[at]);
    return buffer_string(&text);
}

/* The slashes go where the target has one, so the name still leads to the same file. */
static const char *padded(const char *target, size_t length)
{
    const char *start = path_leading(target), *rest = path_base(target);
    struct buffer out = {0};
    buffer_text(&out, *start || strlen(target) == length ? start : "./");
    while (out.size + strlen(rest) < length)
        buffer_byte(&out, '/');
    buffer_text(&out, rest);
    return out.data;
}

/* The compile that used this alias is over, so the name that follows it must say which root it was. */
static bool resolve_old_alias(const map *roots, const char *text, struct site *site)
{
    const char *number = text_after(text, text[1] == 'p' ? ALIAS_START : ALIAS_SHORT_START);
    if (!number)
        return false;
    number += strspn(number, "/");
    if (strspn(number, "0123456789") != 3 || number[0] != '1' || number[3] != '/')
        return false;
    const char *file = text_copy(number + 4, strcspn(number + 4, ":;'"));
    for (size_t i = roots->count; i-- > 0;) {
        const char *path = text_format("%s%s", roots->at[i].from, file);
        if (!text_ends(roots->at[i].from, "/") || !path_exists(path) || path_is_directory(path))
            continue;
        site->from = text_copy(text, (size_t)(number + 4 - text));
        site->to = roots->at[i].to;
        return true;
    }
    return false;
}

static bool is_ascii(const char *text)
{
    for (; *text; text++)
        if (!isascii((unsigned char)*text))
            return false;
    return true;
}

static bool resolve(const struct stored_edit *edit, const map *prefixes, const char *text, struct site *site)
{
    const struct rule *prefix = map_find(prefixes, span_of(text));
    if (prefix) {
        site->from = prefix->from;
        site->to = prefix->to;
    } else if (!edit->roots || !resolve_old_alias(edit->roots, text, site)) {
        return false;
    }
    /* Slashes look best at the end of the directory. */
    if (text[strlen(site->from)] == '/' && !text_ends(site->from, "/")) {
        site->from = text_format("%s/", site->from);
        site->to = text_format("%s/", site->to);
    }
    if (site->width > 1 && !is_ascii(site->to))
        return false;
    return strlen(padded(site->to, strlen(site->from))) == strlen(site->from);
}

/* clang spells a lambda or an unnamed type by its place, in strings whose length the program may know. */
static bool is_in_type_name(struct span bytes, const char *at)
{
    static const char lead[] = " at ";
    if ((size_t)(at - bytes.data) < strlen(lead))
        return false;
    return memcmp(at - strlen(lead), lead, strlen(lead)) == 0;
}

static void find_sites_from(const struct stored_edit *edit, const map *prefixes, struct span bytes,
                            struct site model, bool may_shorten, sites *found)
{
    struct span start = widened(model.from, model.width), rest = bytes;
    for (char *at; rest.size && (at = memmem(rest.data, rest.size, start.data, start.size));) {
        rest = span_from(rest, (size_t)(at - rest.data));
        struct site site = {.at = at, .width = model.width};
        const char *text = narrowed(rest, site.width);
        if (may_shorten && !is_in_type_name(bytes, at))
            site.end = memchr(at, '\0', rest.size);
        if (resolve(edit, prefixes, text, &site))
            vec_push(found, site);
        pool_free((void *)text);
        rest = span_from(rest, start.size);
    }
}

/* Only __FILE__ can be wide, and that is never shortened. */
static void find_sites(const struct stored_edit *edit, const map *prefixes, struct span bytes, sites *found)
{
    static const char *const starts[] = {ALIAS_START, ALIAS_SHORT_START};
    for (size_t width = 1; width <= (edit->must_pad ? 4U : 1U); width *= 2)
        for (size_t i = 0; i < COUNT(starts); i++)
            find_sites_from(edit, prefixes, bytes, (struct site){.from = starts[i], .width = width},
                            !edit->must_pad, found);
}

static int last_first(const void *a, const void *b)
{
    return ORDER(((const struct site *)b)->at, ((const struct site *)a)->at);
}

static void apply(const struct site *site)
{
    size_t old = strlen(site->from);
    const char *text;
    if (site->end)
        text = site->to;
    else
        text = padded(site->to, old);
    size_t new = strlen(text);
    for (size_t i = 0; i < new; i++)
        site->at[i * site->width] = text[i];
    if (!site->end)
        return;
    memmove(site->at + new, site->at + old, (size_t)(site->end - site->at) - old);
    memset(site->end - (old - new), 0, old - new);
}

/* An inlined copy of a string leaves it in words of four bytes or more, so one of any four neighbouring
 * windows stays whole. Those at the alias's end hold its number, which no other text does. */
enum { WINDOW = 4 };

static const char *window_of(const struct alias *alias, size_t shift, size_t size)
{
    return text_copy(alias->name + strlen(alias->name) - size - shift, size);
}

static size_t occurrences(struct span bytes, const char *text)
{
    size_t count = 0;
    for (const char *at; (at = span_find(bytes, text)); count++)
        bytes = span_from(bytes, (size_t)(at - bytes.data) + 1);
    return count;
}

static bool holds_a_piece(const aliases *list, const struct section *section)
{
    vec_each(alias, list) {
        size_t whole = occurrences(section->stored, alias->name);
        for (size_t shift = 0; shift < WINDOW && section->flags & SHF_EXECINSTR; shift++)
            if (occurrences(section->stored, window_of(alias, shift, WINDOW)) > whole)
                return true;
        /* A vector register takes the first sixteen bytes, which all aliases share. */
        const char *head = text_copy(alias->name, strnlen(alias->name, 16));
        whole = 0;
        vec_each(other, list)
            whole += text_after(other->name, head) ? occurrences(section->stored, other->name) : 0;
        if (occurrences(section->stored, head) > whole)
            return true;
    }
    return false;
}

/* Those that earlier compiles used, which a link knows only by what it finds. */
static aliases aliases_among(const sites *found)
{
    strings names = {0};
    aliases list = {0};
    vec_each(site, found)
        strings_add_once(&names, site->from);
    vec_each(name, &names)
        vec_push(&list, (struct alias){.name = *name});
    return list;
}

static enum stored_result map_elf(const struct stored_edit *edit, const struct elf *elf)
{
    sites found = {0};
    bool in_pieces = false;
    vec_each(section, &elf->sections) {
        if (text_among(section->name, ".ctf .BTF")) {
            find_sites(edit, &edit->in_types, section->stored, &found);
        } else if (section->type == SHT_PROGBITS && section->flags & SHF_ALLOC) {
            find_sites(edit, &edit->in_program, section->stored, &found);
            in_pieces |= edit->must_pad && holds_a_piece(edit->aliases, section);
        }
    }
    aliases earlier = {0};
    if (edit->roots)
        earlier = aliases_among(&found);
    vec_each(section, &elf->sections)
        if (section->type == SHT_PROGBITS && section->flags & SHF_ALLOC)
            in_pieces |= holds_a_piece(&earlier, section);
    if (in_pieces)
        return STORED_IN_PIECES;
    /* Backwards, because shortening moves the rest of a string. */
    vec_sort(&found, last_first);
    vec_each(site, &found)
        apply(site);
    if (found.count)
        return STORED_EDITED;
    return STORED_NONE;
}

/* In COFF, Mach-O or WebAssembly we do not know where a string ends, or what is code. */
static enum stored_result map_other_format(struct stored_edit edit, struct span bytes)
{
    sites found = {0};
    edit.must_pad = true;
    find_sites(&edit, &edit.in_program, bytes, &found);
    if (holds_a_piece(edit.aliases, &(struct section){.stored = bytes, .flags = SHF_EXECINSTR}))
        return STORED_IN_PIECES;
    vec_each(site, &found)
        apply(site);
    if (found.count)
        return STORED_EDITED;
    return STORED_NONE;
}

/* Assembly gives the words of an inlined copy as numbers, in decimal or in hexadecimal. */
static bool text_holds_a_piece(const aliases *list, struct span text)
{
    vec_each(alias, list) {
        for (size_t size = WINDOW; size <= sizeof(uint64_t); size *= 2) {
            for (size_t shift = 0; shift < size; shift++) {
                uint64_t word = number_load((const uint8_t *)window_of(alias, shift, size), size, false);
                if (span_find(text, text_format("%" PRIu64, word)))
                    return true;
                if (span_find(text, text_format("0x%" PRIx64, word)))
                    return true;
            }
        }
    }
    return false;
}

static void map_assembly_line(const struct stored_edit *edit, struct span line, struct buffer *out)
{
    struct span whole = line;
    const char *close = memrchr(line.data, '"', line.size);
    bool is_data = span_find(line, "\t.string\t\"") || span_find(line, "\t.asciz\t\"");
    size_t spare = 0;
    for (const char *at; (at = span_find(line, "/"));) {
        struct site site = {.width = 1};
        buffer_add(out, line.data, (size_t)(at - line.data));
        line = span_from(line, (size_t)(at - line.data));
        bool may_be_alias = span_starts(line, ALIAS_START) || span_starts(line, ALIAS_SHORT_START);
        if (!may_be_alias || !resolve(edit, &edit->in_program, narrowed(line, 1), &site))
            site.from = site.to = "/";
        if (is_data && at < close && !edit->must_pad && !is_in_type_name(whole, at))
            spare += strlen(site.from) - strlen(site.to);
        else
            site.to = padded(site.to, strlen(site.from));
        buffer_text(out, alias_escape(site.to, ESCAPE_STRING));
        line = span_from(line, strlen(site.from));
    }
    if (spare) {
        buffer_add(out, line.data, (size_t)(close - line.data));
        line = span_from(line, (size_t)(close - line.data));
        while (spare--)
            buffer_text(out, "\\000");
    }
    buffer_add(out, line.data, line.size);
}

enum stored_result stored_map(const struct stored_edit *edit, struct span *bytes)
{
    struct elf elf;
    if (elf_is(*bytes)) {
        if (elf_open(&elf, *bytes))
            return map_elf(edit, &elf);
        return STORED_NONE;
    }
    if (bitcode_is(*bytes))
        return STORED_NONE;
    if (memchr(bytes->data, '\0', bytes->size))
        return map_other_format(*edit, *bytes);
    if (edit->must_pad && text_holds_a_piece(edit->aliases, *bytes))
        return STORED_IN_PIECES;
    if (!span_find(*bytes, "/fd/"))
        return STORED_NONE;
    struct buffer out = {0};
    for (struct span rest = *bytes; rest.size;)
        map_assembly_line(edit, span_take_line(&rest), &out);
    *bytes = buffer_span(&out);
    return STORED_EDITED;
}
