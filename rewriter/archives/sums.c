#include "rewriter/archives/sums.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"

#include <ctype.h>
#include <fnmatch.h>
#include <sys/stat.h>

static const char signature_endings[] = ".asc .sig .sign .gpg .minisig .p7s .sigstore .sigstore.json";
static const char *const list_names[] = {"*sums*",        "*sum",        "*sum.txt",  "*checksum*",
                                         "*digests*",     "*.md5",       "*.md5.txt", "md5.txt",
                                         "*.sha",         "*.sha[0-9]*", "sha[0-9]",  "sha[0-9][0-9][0-9]",
                                         "sha[0-9]*.txt", "*.b2",        "*.b3"};
/* These give sizes too, and are made again by their own tools. */
static const char debian_lists[] = ".dsc .changes .buildinfo";

static const char *signature_of(const char *path)
{
    strings endings = strings_split(signature_endings, " ");
    vec_each(ending, &endings)
        if (path_exists(text_format("%s%s", path, *ending)))
            return text_format("%s%s", path, *ending);
    /* Some projects sign the tar inside, so that one signature serves every compression. */
    const char *inner = path_with_extension(path, "");
    if (text_ends(inner, ".tar") && !text_equal(inner, path) && !path_exists(inner))
        return signature_of(inner);
    return NULL;
}

bool sums_is_list(const char *path)
{
    const char *name = path_base(path);
    for (size_t i = 0; i < COUNT(list_names); i++)
        if (fnmatch(list_names[i], name, FNM_CASEFOLD) == 0)
            return true;
    return text_among(path_extension(name), debian_lists);
}

static void add_mention(struct sums *sums, const char *name, struct span line)
{
    uint64_t key = hash_bytes(span_of(path_base(name)));
    vec_push(&sums->mentions, (struct mention){(uint32_t)sums->lists.count - 1,
                                               (uint32_t)table_get(&sums->by_name, key), line});
    table_put(&sums->by_name, key, sums->mentions.count);
}

/* The next run of hexadecimal digits that is long enough for a sum. Empty if there is none. */
static struct span take_sum(struct span *rest, size_t shortest)
{
    while (rest->size) {
        struct span run = {rest->data, 0};
        while (run.size < rest->size && isxdigit((uint8_t)run.data[run.size]))
            run.size++;
        *rest = span_from(*rest, smaller(run.size + 1, rest->size));
        if (run.size >= shortest)
            return run;
    }
    return *rest;
}

/* A line is "SUM  NAME", "KIND (NAME) = SUM", "SUM SIZE NAME", or a sum alone in a list that is named after
 * its file. */
static void index_line(struct sums *sums, const char *list, struct span line)
{
    enum { SHORTEST_SUM = 8 };
    if (!take_sum(&(struct span){line.data, line.size}, SHORTEST_SUM).size)
        return;
    const char *text = text_copy(line.data, line.size), *open = strchr(text, '('),
               *close = strrchr(text, ')');
    text = text_copy(text, strcspn(text, "\r\n"));
    strings words = strings_split(text, " \t*");
    const char *name = text + strspn(text, " \t");
    name += strcspn(name, " \t");
    name += strspn(name, " \t*");
    if (open && close > open && strchr(close, '='))
        name = text_copy(open + 1, (size_t)(close - open - 1));
    if (words.count == 1 || text_equal(name, "-"))
        name = path_with_extension(span_replace(span_of(list), ".txt", "").data, "");
    add_mention(sums, name, line);
    if (words.count > 2)
        add_mention(sums, words.at[words.count - 1], line);
}

static void read_list(struct sums *sums, const char *path, bool is_in_run)
{
    enum { LARGEST_LIST = 64 << 20 };
    struct sum_list list = {.path = path};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    if (status.st_size > LARGEST_LIST || !file_read(path, &list.text))
        return;
    if (!list.text.size || strlen(list.text.data) < list.text.size)
        return;
    if (!is_in_run)
        list.obstacle = "name that list too, so that it is brought up to date";
    if (text_among(path_extension(path), debian_lists))
        list.obstacle = "rewrite it before that file is made";
    if (signature_of(path) || strstr(list.text.data, "-----BEGIN PGP"))
        list.obstacle = "that list is signed";
    vec_push(&sums->lists, list);
    for (struct span rest = span_without_bom(buffer_span(&list.text)); rest.size;)
        index_line(sums, path, span_take_line(&rest));
}

static bool is_new(struct table *seen, const char *path)
{
    uint64_t key = hash_bytes(span_of(text_or(path_physical(path), path)));
    if (table_get(seen, key))
        return false;
    table_put(seen, key, 1);
    return true;
}

void sums_read(struct sums *sums, const tree *files)
{
    struct table seen = {0};
    vec_each(file, files)
        if (sums_is_list(file->path) && is_new(&seen, file->path))
            read_list(sums, file->path, true);
    vec_each(file, files) {
        const char *directory = file->path;
        strings names = {0};
        if (S_ISREG(file->mode) && file->named)
            directory = path_directory(file->path);
        else if (!S_ISDIR(file->mode))
            continue;
        if (is_new(&seen, directory))
            file_list(directory, &names);
        vec_each(name, &names)
            if (sums_is_list(*name) && is_new(&seen, path_join(directory, *name)))
                read_list(sums, path_join(directory, *name), false);
    }
}

static const struct mention *first_mention(const struct sums *sums, const char *path)
{
    uint64_t number = table_get(&sums->by_name, hash_bytes(span_of(path_base(path))));
    if (!number)
        return NULL;
    return &sums->mentions.at[number - 1];
}

static const struct mention *next_mention(const struct sums *sums, const struct mention *mention)
{
    if (!mention->next)
        return NULL;
    return &sums->mentions.at[mention->next - 1];
}

/* Where the line gives one of the file's sums, or NULL. Sums that are not in `known` yet are computed. */
static const char *find_sum(struct span line, const char *path, struct listed_sums *known,
                            enum checksum_kind *kind)
{
    enum { SHORTEST_KNOWN = 32 };
    for (struct span sum; (sum = take_sum(&line, SHORTEST_KNOWN)).size;) {
        *kind = checksum_kind_of(sum.size);
        if (*kind == CHECKSUM_KINDS)
            continue;
        if (!*known->of_kind[*kind] && path)
            strncpy(known->of_kind[*kind], text_or(checksum_of_file(*kind, path), ""), CHECKSUM_LONGEST);
        if (strncasecmp(sum.data, known->of_kind[*kind], sum.size) == 0)
            return sum.data;
    }
    return NULL;
}

static bool check_mentions(const struct sums *sums, const char *path, struct listed_sums *old)
{
    for (const struct mention *mention = first_mention(sums, path); mention;
         mention = next_mention(sums, mention)) {
        const struct sum_list *list = &sums->lists.at[mention->list];
        enum checksum_kind kind;
        if (find_sum(mention->line, path, old, &kind)) {
            if (list->obstacle)
                return fail("%s has its sum; %s", list->path, list->obstacle);
            continue;
        }
        /* Elsewhere, or with a directory before the name, the line may be about another file of this name. */
        bool has_directory =
            memchr(mention->line.data, '/', mention->line.size) && !span_find(mention->line, " ./");
        if (path_same_file(path_directory(path), path_directory(list->path)) && !has_directory)
            return fail("%s names it with a sum that is wrong, or of a kind that is not known", list->path);
    }
    return true;
}

bool sums_allow_change(const struct sums *sums, const char *path, struct listed_sums *old)
{
    const char *signature = signature_of(path);
    if (signature)
        return fail("it is signed by %s; rewrite it before it is signed", signature);
    return check_mentions(sums, path, old);
}

bool sums_follow(struct sums *sums, const char *path, struct listed_sums *old)
{
    const char *new[CHECKSUM_KINDS] = {0};
    bool done = true;
    for (const struct mention *mention = first_mention(sums, path); mention;
         mention = next_mention(sums, mention)) {
        struct sum_list *list = &sums->lists.at[mention->list];
        enum checksum_kind kind;
        const char *place = find_sum(mention->line, NULL, old, &kind);
        if (!place)
            continue;
        if (!new[kind])
            new[kind] = checksum_of_file(kind, path);
        done &= new[kind] != NULL;
        if (!new[kind])
            continue;
        memcpy(list->text.data + (place - list->text.data), new[kind], strlen(new[kind]));
        list->is_edited = true;
    }
    return done;
}

static struct sum_list *edited_list(const struct sums *sums)
{
    vec_each(list, &sums->lists)
        if (list->is_edited)
            return list;
    return NULL;
}

/* One list may have the sum of another, which then follows in its turn. */
bool sums_store(struct sums *sums, strings *written)
{
    for (struct sum_list *list; (list = edited_list(sums));) {
        struct listed_sums old = {0};
        list->is_edited = false;
        /* A list that names itself was never right about that. */
        if (!check_mentions(sums, list->path, &old))
            old = (struct listed_sums){0};
        bool is_stored = replace_file(list->path, buffer_span(&list->text));
        if (!sums_follow(sums, list->path, &old) || !is_stored)
            return false;
        strings_add_once(written, list->path);
    }
    return true;
}
