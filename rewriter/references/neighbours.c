#include "rewriter/references/neighbours.h"

#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/evidence.h"
#include "formats/archive/decoder.h"
#include "formats/archive/magic.h"

#include <ctype.h>
#include <nettle/base64.h>
#include <sys/stat.h>

/* A file is read whole if it is no larger than its head, or is text of a modest size, or has a digest in its
 * head. */
enum { HEAD = 64 << 10, LARGEST_TEXT = 1 << 20, LARGEST_INDEX = 64 << 20 };
enum { SHORTEST_SUM = 8, SHORTEST_DIGEST = 22, KEY_DIGITS = 16, LEVELS_ABOVE = 2, MOST_IN_SIBLINGS = 1000 };

static bool is_new(struct table *seen, const char *path)
{
    uint64_t key = hash_bytes(span_of(path));
    bool was_seen = table_get(seen, key);
    table_put(seen, key, 1);
    return !was_seen;
}

struct gathering {
    struct table seen;  /* The inodes of the paths so far. */
    struct table named; /* The paths that were named, whose files another run may have replaced since. */
    strings paths;
    strings directories; /* Among those. */
};

static void add_path(struct gathering *all, const char *path)
{
    struct stat status;
    if (table_get(&all->named, hash_bytes(span_of(path))) || lstat(path, &status) != 0 ||
        table_get(&all->seen, status.st_ino + 1))
        return;
    table_put(&all->seen, status.st_ino + 1, 1);
    vec_push(&all->paths, path);
    if (S_ISDIR(status.st_mode) && *path_base(path) != '.')
        vec_push(&all->directories, path);
}

static void add_entries(struct gathering *all, const char *directory)
{
    strings names = {0};
    file_list(directory, &names);
    vec_each(name, &names)
        add_path(all, path_join(directory, *name));
}

/* A repository keeps its index in a directory beside that of its packages, as apt does. */
static void add_siblings(struct gathering *all, const char *parent)
{
    size_t next = all->directories.count, most = all->paths.count + MOST_IN_SIBLINGS;
    add_entries(all, parent);
    while (next < all->directories.count && all->paths.count < most)
        add_entries(all, all->directories.at[next++]);
}

strings neighbours_list(const tree *files, const strings *more)
{
    struct gathering all = {0};
    struct table listed = {0};
    vec_each(file, files) {
        vec_push(&all.paths, file->path);
        table_put(&all.seen, file->inode + 1, 1);
        if (file->named)
            table_put(&all.named, hash_bytes(span_of(text_or(path_physical(file->path), ""))), 1);
    }
    vec_each(file, files) {
        const char *directory = file->named ? path_physical(path_directory(file->path)) : NULL;
        for (int level = 0; directory && level <= LEVELS_ABOVE && is_new(&listed, directory); level++) {
            if ((level || S_ISDIR(file->mode)) && !evidence_may_be_root(directory))
                break;
            (!level && S_ISDIR(file->mode) ? add_siblings : add_entries)(&all, directory);
            directory = path_directory(directory);
        }
    }
    vec_each(path, more)
        add_path(&all, *path);
    return all.paths;
}

static size_t count_hex(struct span text)
{
    size_t count = 0;
    while (count < text.size && isxdigit((uint8_t)text.data[count]))
        count++;
    return count;
}

static const char *name_or_default(const char *list, const char *name)
{
    if (*name && !text_among(name, "- stdin"))
        return name;
    return path_with_extension(span_replace(span_of(path_base(list)), ".txt", "").data, "");
}

/* A line is "SUM  NAME", "KIND (NAME) = SUM", "NAME: SUM", or a sum alone in a list that is named after its
 * file. */
bool neighbours_split_line(const char *list, struct span line, struct span *sum, const char **name)
{
    while (line.size && isspace((uint8_t)line.data[line.size - 1]))
        line.size--;
    line = span_from(line, span_starts(line, "\\"));
    *sum = (struct span){line.data, count_hex(line)};
    if (sum->size >= SHORTEST_SUM && (sum->size == line.size || isblank((uint8_t)line.data[sum->size]))) {
        const char *rest = text_copy(line.data + sum->size, line.size - sum->size);
        *name = name_or_default(list, rest + strspn(rest, " \t*"));
        return true;
    }
    const char *space = memrchr(line.data, ' ', line.size);
    if (!space)
        return false;
    *sum = span_from(line, (size_t)(space + 1 - line.data));
    char *lead = text_copy(line.data, (size_t)(space - line.data)), *open = strchr(lead, '(');
    if (sum->size < SHORTEST_SUM || count_hex(*sum) != sum->size)
        return false;
    if (open && (text_ends(lead, ")=") || text_ends(lead, ") ="))) {
        *name = name_or_default(list, text_copy(open + 1, (size_t)(strrchr(lead, ')') - open - 1)));
        return true;
    }
    *name = text_copy(lead, strcspn(lead, ":"));
    return text_ends(lead, ":") && !strpbrk(lead, " \"");
}

static uint64_t key_of_digest(const char *digits)
{
    char first[KEY_DIGITS + 1] = "";
    memcpy(first, digits, KEY_DIGITS);
    return strtoull(first, NULL, 16);
}

static void add_mention(struct neighbours *neighbours, struct table *table, uint64_t key,
                        struct mention mention)
{
    mention.neighbour = (uint32_t)neighbours->all.count;
    mention.next = (uint32_t)table_get(table, key);
    vec_push(&neighbours->mentions, mention);
    table_put(table, key, neighbours->mentions.count);
}

static void add_digest(struct neighbours *neighbours, size_t digits, uint64_t key, const char *name)
{
    enum checksum_kind kind = checksum_kind_of(digits);
    if (kind == CHECKSUM_KINDS)
        return;
    neighbours->kinds |= 1U << kind;
    add_mention(neighbours, &neighbours->by_digest, key, (struct mention){.name = name});
}

/* Many words have the length of a digest in base 64, so one counts only with its padding or its kind's name.
 */
static void add_base64(struct neighbours *neighbours, struct span text, struct span run)
{
    enum { KEY_LETTERS = 12, KEY_BYTES = 8 };
    size_t start = (size_t)(run.data - text.data), end = start + run.size, size = 0;
    bool has_kind = run.size > 7 && span_starts(run, "sha") && run.data[6] == '-';
    if (has_kind)
        run = span_from(run, 7);
    has_kind |= start >= 7 && span_starts(span_from(text, start - 7), "sha") && strchr("=:", run.data[-1]);
    if (run.size < SHORTEST_DIGEST || (!has_kind && (end == text.size || text.data[end] != '=')))
        return;
    char letters[KEY_LETTERS];
    uint8_t bytes[KEY_LETTERS];
    struct base64_decode_ctx decoder;
    uint64_t key = 0;
    for (size_t i = 0; i < KEY_LETTERS; i++)
        letters[i] = (char)(run.data[i] == '-' ? '+' : run.data[i] == '_' ? '/' : run.data[i]);
    base64_decode_init(&decoder);
    base64_decode_update(&decoder, &size, bytes, KEY_LETTERS, letters);
    for (size_t i = 0; i < KEY_BYTES; i++)
        key = key << 8 | bytes[i];
    add_digest(neighbours, 2 * (run.size * 3 / 4), key, NULL);
}

static bool is_base64(char byte)
{
    return isalnum((uint8_t)byte) || byte == '+' || byte == '/' || byte == '-' || byte == '_';
}

static void add_digests(struct neighbours *neighbours, struct span text)
{
    for (size_t at = 0; at + SHORTEST_DIGEST <= text.size;) {
        /* Most text has no word that long, so this looks at the far end first. */
        size_t end = at + SHORTEST_DIGEST, start = end;
        while (start > at && is_base64(text.data[start - 1]))
            start--;
        if (start > at) {
            at = start;
            continue;
        }
        while (end < text.size && is_base64(text.data[end]))
            end++;
        add_base64(neighbours, text, (struct span){text.data + at, end - at});
        for (size_t digits; at < end; at += digits + 1)
            if ((digits = count_hex(span_from(text, at))) >= KEY_DIGITS)
                add_digest(neighbours, digits, key_of_digest(text.data + at), NULL);
    }
}

static bool says_nothing(struct span line)
{
    while (line.size && isspace((uint8_t)*line.data))
        line = span_from(line, 1);
    return !line.size || *line.data == '#';
}

static bool is_list(const char *path, struct span text)
{
    struct span sum;
    const char *name;
    for (struct span rest = text; rest.size;) {
        struct span line = span_take_line(&rest);
        if (!says_nothing(line) && !neighbours_split_line(path, line, &sum, &name))
            return false;
    }
    return !memchr(text.data, '\0', text.size);
}

/* False if a line gives a size too, or a comment a digest, which only the list's own tool can bring up to
 * date. */
static bool add_lines(struct neighbours *neighbours, const char *path, struct span text)
{
    bool is_plain = true;
    while (text.size) {
        struct span line = span_take_line(&text), sum;
        const char *name;
        size_t before = neighbours->mentions.count;
        if (says_nothing(line) || !neighbours_split_line(path, line, &sum, &name)) {
            add_digests(neighbours, line);
            is_plain &= neighbours->mentions.count == before;
            continue;
        }
        size_t digits = strspn(name, "0123456789");
        if (digits && name[digits] == ' ' && !path_exists(path_join(path_directory(path), name))) {
            name += digits + 1;
            is_plain = false;
        }
        add_mention(neighbours, &neighbours->by_name, hash_bytes(span_of(path_base(name))),
                    (struct mention){.name = name, .sum = text_copy(sum.data, sum.size)});
        if (sum.size >= KEY_DIGITS)
            add_digest(neighbours, sum.size, key_of_digest(sum.data), name);
    }
    return is_plain;
}

/* The first `most` bytes of what the file holds, expanded if it is compressed. */
static struct span contents_of(struct span file, size_t most)
{
    const struct format *format = magic_format((struct span){file.data, smaller(file.size, MAGIC_HEAD)});
    if (!format || format->packing != PACKED_STREAM || format->decoder == DECODER_NONE)
        return (struct span){file.data, smaller(file.size, most)};
    struct decoder *decoder = decoder_new(format->decoder, LARGEST_INDEX * 4ULL);
    struct buffer out = {0};
    decoder_expand(decoder, &file, most, &out);
    decoder_free(decoder);
    return buffer_span(&out);
}

static bool is_wide(struct span text)
{
    return span_starts(text, "\xff\xfe") || span_starts(text, "\xfe\xff");
}

static struct span without_zeros(struct span text)
{
    struct buffer narrow = {0};
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i])
            buffer_byte(&narrow, text.data[i]);
    return buffer_span(&narrow);
}

static bool has_digest(struct span text)
{
    struct neighbours trial = {0};
    add_digests(&trial, text);
    return trial.mentions.count;
}

/* Empty for a file that is not worth reading. */
static struct span text_to_read(struct span file)
{
    struct span head = contents_of(file, HEAD);
    if (head.size < HEAD)
        return head;
    bool is_small_text = head.data == file.data && file.size <= LARGEST_TEXT;
    if (is_wide(head) || (!memchr(head.data, '\0', head.size) && (is_small_text || has_digest(head))))
        return contents_of(file, LARGEST_INDEX);
    return span_of("");
}

static void read_contents(struct neighbours *neighbours, struct neighbour *neighbour, struct span file,
                          struct pool_scope *scope)
{
    struct span text = text_to_read(file);
    bool is_plain =
        text.data == file.data && !is_wide(text) && is_list(neighbour->path, span_without_bom(text));
    if (is_wide(text))
        text = without_zeros(text);
    struct pool_scope *kept = pool_open();
    if (is_plain)
        neighbour->is_list = add_lines(neighbours, neighbour->path, span_without_bom(text));
    else
        add_digests(neighbours, text);
    pool_hand_over(kept, scope);
}

static void add_neighbour(struct neighbours *neighbours, struct neighbour neighbour, size_t mentions_before)
{
    if (neighbours->mentions.count > mentions_before)
        vec_push(&neighbours->all, neighbour);
}

static void find_lists_above(struct neighbours *neighbours, struct neighbour *list)
{
    for (enum checksum_kind kind = 0; kind < CHECKSUM_KINDS; kind++) {
        const char *digest = neighbours->kinds >> kind & 1 ? checksum_of_file(kind, list->path) : NULL;
        for (const struct mention *mention = digest ? neighbours_with_digest(neighbours, digest) : NULL;
             mention; mention = neighbours_next(neighbours, mention))
            vec_push(&list->above, mention->neighbour);
    }
}

void neighbours_read(struct neighbours *neighbours, const strings *paths, size_t count_in_run)
{
    for (size_t i = 0; i < paths->count; i++) {
        struct neighbour neighbour = {paths->at[i], .is_in_run = i < count_in_run};
        size_t before = neighbours->mentions.count;
        add_digests(neighbours, span_of(path_base(neighbour.path)));
        add_neighbour(neighbours, (struct neighbour){neighbour.path, .is_name = true}, before);
        before = neighbours->mentions.count;
        struct pool_scope *scope = pool_open();
        struct span file = {0};
        if (file_map(neighbour.path, &file) && file.size && file.size <= LARGEST_INDEX)
            read_contents(neighbours, &neighbour, file, scope);
        file_unmap(file);
        pool_close(scope);
        add_neighbour(neighbours, neighbour, before);
    }
    vec_each(neighbour, &neighbours->all)
        if (neighbour->is_list)
            find_lists_above(neighbours, neighbour);
}

static const struct mention *numbered(const struct neighbours *neighbours, uint64_t number)
{
    return number ? &neighbours->mentions.at[number - 1] : NULL;
}

const struct mention *neighbours_with_digest(const struct neighbours *neighbours, const char *digest)
{
    return numbered(neighbours, table_get(&neighbours->by_digest, key_of_digest(digest)));
}

const struct mention *neighbours_with_name(const struct neighbours *neighbours, const char *path)
{
    return numbered(neighbours, table_get(&neighbours->by_name, hash_bytes(span_of(path_base(path)))));
}

const struct mention *neighbours_next(const struct neighbours *neighbours, const struct mention *mention)
{
    return numbered(neighbours, mention->next);
}
