#include "audit/programs/headers.h"

#include "common/os/file.h"
#include "common/os/path.h"

#include <fts.h>
#include <pthread.h>

/* This only explains a finding, so a huge tree is not worth its time. */
enum { MOST_ENTRIES = 200000, MOST_DEFINES = 1000 };

/* The threads' pools end with their tasks, so this is on the heap. */
static struct known {
    struct known *next;
    const char *root;
    struct define define; /* A define without a name says that the root was read. */
} * known;

static void remember(const char *root, const char *name, const char *path, const char *header)
{
    struct known *added = malloc(sizeof *added);
    if (!added)
        return;
    *added = (struct known){known, strdup(root), {0}};
    if (name)
        added->define = (struct define){strdup(name), strdup(path), strdup(header)};
    known = added;
}

static void read_header(const char *path, const char *name, const char *root, defines *out)
{
    struct span text;
    if (!file_map(path, &text))
        return;
    for (struct span rest = span_find(text, root) ? text : span_of("");
         rest.size && out->count < MOST_DEFINES;) {
        struct span line = span_take_line(&rest);
        if (!span_find(line, root))
            continue;
        const char *whole = text_copy(line.data, line.size), *value = strstr(whole, root);
        strings words = strings_split(whole, "# \t(");
        if (!value || words.count < 3 || !text_equal(words.at[0], "define"))
            continue;
        value = text_copy(value, strlen(root) + strcspn(value + strlen(root), "\"'\\) \r\n"));
        vec_push(out, (struct define){words.at[1], value, text_format("%s", name)});
    }
    file_unmap(text);
}

void headers_read(const char *directory, const char *root, defines *out)
{
    size_t entries = 0;
    FTS *walk =
        fts_open((char *[]){(char *)directory, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!walk)
        return;
    for (FTSENT *entry; entries++ < MOST_ENTRIES && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D && entry->fts_name[0] == '.' && entry->fts_level > FTS_ROOTLEVEL)
            fts_set(walk, entry, FTS_SKIP);
        if (entry->fts_info != FTS_F)
            continue;
        if (text_among(path_extension(entry->fts_name), ".h .hh .hpp .hxx"))
            read_header(entry->fts_path, path_inside(entry->fts_path, directory), root, out);
    }
    fts_close(walk);
}

static void read_tree(const char *root)
{
    defines found = {0};
    headers_read(root, root, &found);
    remember(root, NULL, NULL, NULL);
    vec_each(define, &found)
        remember(root, define->name, define->path, define->header);
}

void headers_add_defines(const strings *roots, defines *out)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    vec_each(root, roots) {
        const struct known *each = known;
        while (each && !text_equal(each->root, *root))
            each = each->next;
        if (!each)
            read_tree(*root);
        for (each = known; each; each = each->next)
            if (each->define.name && text_equal(each->root, *root))
                vec_push(out, each->define);
    }
    pthread_mutex_unlock(&turn);
}
