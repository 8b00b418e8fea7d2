#include "machine/source/commit.h"

#include "common/base/checksum.h"
#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/checkout.h"
#include "formats/cursor.h"
#include "machine/source/duplicate.h"
#include "machine/source/git.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LFS_POINTER "version https://git-lfs.github.com/spec/v1\n"

/* git's index is described in gitformat-index(5). */
enum { INDEX_HEADER = 12, MTIME_AT = 8, MODE_AT = 24, SIZE_AT = 36, HASH_AT = 40, SUBMODULE_MODE = 0160000 };
enum { SHA1_DIGITS = 40, SHORTEST_POINTER = 120, LONGEST_POINTER = 200 };

struct part {
    struct commit_copy *copy;
    const char *name, *commit;
    struct repository original, fresh;
    const char *shared; /* The original's data. */
};

/* A store of objects may borrow from others in its turn. */
static void borrow(struct part *part, const char *objects, struct buffer *list, int depth)
{
    enum { DEEPEST = 5 };
    struct buffer text = {0};
    if (!(objects = path_physical(objects)) || depth > DEEPEST)
        return;
    vec_push(&part->copy->history, (struct borrowed){part->fresh.top, objects});
    buffer_format(
        list, "\"%s\"\n",
        span_replace(span_replace(span_replace(span_of(objects), "\\", "\\\\"), "\"", "\\\""), "\n", "\\n")
            .data);
    file_read(path_join(objects, "info/alternates"), &text);
    strings others = strings_split(buffer_string(&text), "\n");
    vec_each(other, &others)
        borrow(part, path_join(objects, *other), list, depth + 1);
}

static bool make_repository(struct part *part)
{
    bool is_sha256 = strlen(part->commit) > SHA1_DIGITS;
    const char *git = path_join(part->fresh.top, ".git");
    struct buffer borrowed = {0}, refs = {0}, shallow = {0};
    if (!file_make_directories(path_join(git, "objects/info")) ||
        !file_make_directories(path_join(git, "refs/tags")) ||
        !git_run_in(part->original, "for-each-ref refs/tags",
                    &(strings){(const char *[]){"--format=%(objectname) %(refname)"}, 1, 1}, &refs))
        return false;
    borrow(part, path_join(part->shared, "objects"), &borrowed, 0);
    const char *const files[][2] = {
        {"HEAD", text_format("%s\n", part->commit)},
        {"packed-refs", buffer_string(&refs)},
        {"objects/info/alternates", buffer_string(&borrowed)},
        {"config", text_format("[core]\n\trepositoryformatversion = %d\n\tautocrlf = false\n\teol = lf\n"
                               "\tcheckStat = minimal\n\ttrustctime = false\n\tattributesFile = /dev/null\n"
                               "\texcludesFile = /dev/null\n[submodule]\n\tactive = .\n[gc]\n\tauto = 0\n%s",
                               is_sha256, is_sha256 ? "[extensions]\n\tobjectformat = sha256\n" : "")}};
    for (size_t i = 0; i < COUNT(files); i++)
        if (!file_write(path_join(git, files[i][0]), span_of(files[i][1])))
            return false;
    return !file_read(path_join(part->shared, "shallow"), &shallow) ||
           file_write(path_join(git, "shallow"), buffer_span(&shallow));
}

static strings names_from(const struct part *part, const char *words, const char *last)
{
    struct buffer said = {0};
    git_run_in(part->original, words, &(strings){&last, last != NULL, 1}, &said);
    return strings_in_buffer(&said);
}

static void add_if_unlike(const struct part *part, const char *name, strings *names)
{
    const char *digest = checksum_of_file(CHECKSUM_SHA256, path_join(part->original.top, name));
    const char *committed = checksum_of_file(CHECKSUM_SHA256, path_join(part->fresh.top, name));
    if (digest && committed && !text_equal(digest, committed))
        strings_add_once(names, name);
}

/* git's status is blind to a file that is marked as unchanged, and to what a filter such as git-crypt makes
 * of one. */
static void add_hidden_edits(const struct part *part, strings *names)
{
    strings marked = names_from(part, "ls-files -z -v", NULL);
    strings filters =
        names_from(part, "config -z --name-only --get-regexp ^filter\\..*\\.(smudge|process)$", NULL);
    vec_each(line, &marked)
        if (**line != 'H')
            add_if_unlike(part, *line + strlen("H "), names);
    vec_each(key, &filters) {
        const char *filter = path_with_extension(text_after(*key, "filter."), "");
        if (text_equal(filter, "lfs"))
            continue;
        strings filtered = names_from(part, "--no-literal-pathspecs ls-files -z --",
                                      text_format(":(attr:filter=%s)", filter));
        vec_each(name, &filtered)
            add_if_unlike(part, *name, names);
    }
}

/* The original is asked with its owner's settings, so that other line ends in a checkout are no edit. */
static bool list_edits(const struct part *part, strings *names)
{
    enum { STATE_LETTERS = 3 };
    struct buffer said = {0};
    if (!git_run_in(part->original, "status --porcelain -z -uno --no-renames --ignore-submodules=all", NULL,
                    &said))
        return false;
    strings lines = strings_in_buffer(&said);
    vec_each(line, &lines)
        vec_push(names, *line + STATE_LETTERS);
    add_hidden_edits(part, names);
    return true;
}

static bool copy_plainly(const struct part *part, const char *from, const char *to)
{
    struct stat status;
    if (lstat(from, &status) != 0 || S_ISDIR(status.st_mode))
        return true;
    struct tree_entry entry = {from, .mode = status.st_mode};
    return file_make_directories(path_directory(to)) &&
           duplicate_entries(&(struct duplication){from, to, .even_date = &part->copy->epoch},
                             &(tree){&entry, 1, 1});
}

static const char *from_top(const struct part *part, const char *name)
{
    return *part->name ? path_join(part->name, name) : name;
}

static bool take_edits(const struct part *part)
{
    enum { AT_ONCE = 500 };
    strings names = {0};
    if (!list_edits(part, &names))
        return false;
    vec_each(name, &names)
        unlink(path_join(part->fresh.top, *name));
    vec_each(name, &names) {
        const char *copy = path_join(part->fresh.top, *name), *file = path_join(part->original.top, *name);
        vec_push(&part->copy->edits, from_top(part, *name));
        /* A name that now leads through a symbolic link has been removed. */
        if (!text_equal(text_or(path_physical(path_directory(file)), ""), path_directory(file))) {
            for (const char *emptied = path_directory(copy); rmdir(emptied) == 0;)
                emptied = path_directory(emptied);
            continue;
        }
        if (!path_is_directory(file) || path_link_target(file))
            file_remove_tree(copy);
        if (!copy_plainly(part, file, copy))
            return false;
    }
    for (size_t at = 0; at < names.count; at += AT_ONCE)
        if (!git_run_in(part->fresh, "update-index --add --remove --replace --",
                        &(strings){names.at + at, smaller(AT_ONCE, names.count - at), 0}, NULL))
            return false;
    return true;
}

/* git-lfs commits only a pointer with the file's SHA-256. Nothing is fetched. */
static bool take_large_file(const struct part *part, const char *name, uint8_t *entry)
{
    const char *copy = path_join(part->fresh.top, name);
    const char *pointer = text_after(file_head(copy, LONGEST_POINTER).data, LFS_POINTER "oid sha256:");
    struct stat status;
    if (!pointer || strspn(pointer, "0123456789abcdef") != 64 || stat(copy, &status) != 0)
        return true;
    const char *digest = text_copy(pointer, 64);
    const char *const places[] = {
        path_join(part->original.top, name),
        text_format("%s/lfs/objects/%.2s/%.2s/%s", part->shared, digest, digest + 2, digest)};
    for (size_t i = 0; i < COUNT(places); i++) {
        if (!text_equal(text_or(checksum_of_file(CHECKSUM_SHA256, places[i]), ""), digest))
            continue;
        if (!copy_plainly(part, places[i], copy) || chmod(copy, status.st_mode) != 0 ||
            stat(copy, &status) != 0)
            return false;
        number_store(entry + SIZE_AT, 4, true, (uint32_t)status.st_size);
        return true;
    }
    vec_push(&part->copy->absent, from_top(part, name));
    return true;
}

static bool take_submodule(const struct part *part, const char *name, const uint8_t *hash)
{
    struct repository checkout = {path_join(part->original.top, name), false};
    const char *commit =
        checkout_git_directory(checkout.top) ? git_ask(checkout, "rev-parse --verify -q HEAD", NULL) : NULL;
    struct buffer committed = {0};
    for (size_t i = 0; i < strlen(part->commit) / 2; i++)
        buffer_format(&committed, "%02x", hash[i]);
    vec_push(&part->copy->directories, path_join(part->fresh.top, name));
    if (!commit) {
        vec_push(&part->copy->absent, from_top(part, name));
        return true;
    }
    if (!text_equal(commit, buffer_string(&committed)))
        vec_push(&part->copy->edits, from_top(part, name));
    return commit_copy_out(part->copy, from_top(part, name), commit);
}

static void note_directories(const struct part *part, const char *name, const char *before)
{
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++)
        if (strncmp(name, before, (size_t)(slash - name) + 1) != 0)
            vec_push(&part->copy->directories,
                     path_join(part->fresh.top, text_copy(name, (size_t)(slash - name))));
}

static bool finish_entry(const struct part *part, int top, uint8_t *entry, const char *name)
{
    const struct timespec date = {part->copy->epoch, 0};
    uint64_t mode = number_load(entry + MODE_AT, 4, true), size = number_load(entry + SIZE_AT, 4, true);
    if (mode == SUBMODULE_MODE)
        return take_submodule(part, name, entry + HASH_AT);
    if (S_ISREG(mode) && size >= SHORTEST_POINTER && size <= LONGEST_POINTER &&
        !take_large_file(part, name, entry))
        return false;
    number_store(entry + MTIME_AT, 8, true, (uint64_t)date.tv_sec << 32);
    return utimensat(top, name, (struct timespec[]){date, date}, AT_SYMLINK_NOFOLLOW) == 0 ||
           fail_errno("%s", name);
}

/* The index gets the new dates too. git would otherwise read every file again, or take it for edited. */
static bool finish_files(const struct part *part, int top)
{
    const char *path = path_join(part->fresh.top, ".git/index"), *before = "";
    size_t hash_size = strlen(part->commit) / 2, at = INDEX_HEADER;
    struct buffer index = {0};
    if (!file_read(path, &index))
        return false;
    uint8_t *bytes = (uint8_t *)index.data;
    if (index.size < INDEX_HEADER + hash_size || number_load(bytes + 4, 4, true) != 2)
        return fail("%s is of a version that is not known", path);
    for (uint64_t left = number_load(bytes + 8, 4, true); left; left--) {
        const char *name = index.data + at + HASH_AT + hash_size + 2;
        note_directories(part, name, before);
        if (!finish_entry(part, top, bytes + at, name))
            return false;
        at += (HASH_AT + hash_size + 2 + strlen(name) + 8) / 8 * 8;
        before = name;
    }
    const char *digest =
        checksum_of_bytes(checksum_kind_of(2 * hash_size), (struct span){index.data, index.size - hash_size});
    for (size_t i = 0; i < hash_size; i++)
        bytes[index.size - hash_size + i] = (uint8_t)strtoul(text_copy(digest + 2 * i, 2), NULL, 16);
    return file_write(path, buffer_span(&index));
}

bool commit_copy_out(struct commit_copy *copy, const char *name, const char *commit)
{
    struct part part = {
        copy, name, commit, {path_join(copy->original, name), false}, {path_join(copy->tree, name), true},
        NULL};
    part.shared = checkout_shared_directory(checkout_git_directory(part.original.top));
    if (!make_repository(&part) ||
        !git_run_in(
            part.fresh,
            "-c checkout.workers=0 -c index.version=2 read-tree -u --reset --no-recurse-submodules HEAD",
            NULL, NULL) ||
        !take_edits(&part))
        return false;
    int top = open(part.fresh.top, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool done = finish_files(&part, top);
    close(top);
    return done;
}
