#include "machine/pinned_files.h"

#include "common/base/error.h"
#include "common/os/accounts.h"
#include "common/os/file.h"
#include "common/os/namespace.h"
#include "common/os/path.h"
#include "machine/values.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#define SSH_SETTINGS "/etc/ssh/ssh_config.d"
#define NAME_CACHE "/var/run/nscd/socket"

static const char *text_of(const char *path)
{
    struct buffer text = {0};
    file_read(path, &text);
    return buffer_string(&text);
}

static const char *with_builder(const char *path, const char *entry)
{
    accounts all = accounts_read(path);
    struct buffer text = {0};
    vec_each(account, &all)
        if (account->number != PINNED_ID && !text_equal(account->name, PINNED_USER))
            buffer_format(&text, "%s\n", account->line);
    buffer_text(&text, entry);
    return text.data;
}

/* A directory service that answers first would give its own name for the user. */
static const char *with_files_first(const char *path)
{
    strings lines = strings_split(text_of(path), "\n");
    struct buffer text = {0};
    vec_each(line, &lines) {
        const char *start = *line + strspn(*line, " \t"), *database = text_copy(start, strcspn(start, ":"));
        if (text_among(database, "passwd group") && start[strlen(database)])
            buffer_format(&text, "%s: files %s\n", database, start + strlen(database) + 1);
        else
            buffer_format(&text, "%s\n", *line);
    }
    return buffer_string(&text);
}

void pinned_files_add_user(pinned_files *files, const char *home)
{
    const char *user = text_format(PINNED_USER ":x:%d:%d::%s:/bin/sh\n", PINNED_ID, PINNED_ID, home);
    const char *group = text_format(PINNED_USER ":x:%d:\n", PINNED_ID);
    vec_push(files, (struct pinned_file){"/etc/passwd", with_builder("/etc/passwd", user)});
    vec_push(files, (struct pinned_file){"/etc/group", with_builder("/etc/group", group)});
    if (path_exists("/etc/nsswitch.conf"))
        vec_push(files, (struct pinned_file){"/etc/nsswitch.conf", with_files_first("/etc/nsswitch.conf")});
}

/* Programs look their own host up, to find its domain. */
void pinned_files_add_host(pinned_files *files)
{
    vec_push(files, (struct pinned_file){"/etc/hostname", PINNED_HOST "\n"});
    vec_push(files, (struct pinned_file){
                        "/etc/hosts", text_format("127.0.1.1\t" PINNED_HOST "\n%s", text_of("/etc/hosts"))});
}

static bool names_builder(const char *path)
{
    accounts all = accounts_read(path);
    vec_each(account, &all)
        if (account->number == PINNED_ID)
            return text_equal(account->name, PINNED_USER);
    return false;
}

bool pinned_files_name_builder(void)
{
    return names_builder("/etc/passwd") && names_builder("/etc/group");
}

/* The name cache would answer from the real files. ssh refuses a file that belongs neither to root nor to its
 * user, and in a user namespace root's files are nobody's. */
static void add_side_effects(pinned_files *files)
{
    strings names = {0};
    vec_push(files, (struct pinned_file){NAME_CACHE, ""});
    file_list(SSH_SETTINGS, &names);
    vec_each(name, &names)
        if (access(path_join(SSH_SETTINGS, *name), R_OK) == 0 &&
            !path_is_directory(path_join(SSH_SETTINGS, *name)))
            vec_push(files, (struct pinned_file){path_join(SSH_SETTINGS, *name),
                                                 text_of(path_join(SSH_SETTINGS, *name))});
}

/* The covers lie on a file system in memory, which is mounted only while they are made. A write to one would
 * be lost, so it must fail. */
bool pinned_files_mount(const pinned_files *files)
{
    const char *room = "/dev";
    pinned_files all = {0};
    vec_each(file, files) {
        vec_push(&all, *file);
        if (text_equal(file->path, "/etc/passwd"))
            add_side_effects(&all);
    }
    if (!all.count)
        return true;
    if (mount("rbcc", room, "tmpfs", MS_NOSUID, "mode=755") != 0)
        return fail_errno("cannot mount a directory in memory");
    vec_each(file, &all) {
        const char *cover = text_format("%s/%td", room, file - all.at);
        if (!path_exists(file->path))
            continue;
        if (!file_write(cover, span_of(file->text)) || chmod(cover, 0644) != 0 ||
            !namespace_bind(cover, file->path) || !namespace_protect(file->path))
            return false;
    }
    return umount2(room, MNT_DETACH) == 0 || fail_errno("cannot unmount %s", room);
}

bool pinned_files_offer(const pinned_files *files, struct terms *terms)
{
    pinned_files all = {0};
    vec_each(file, files) {
        vec_push(&all, *file);
        if (text_equal(file->path, "/etc/hostname"))
            vec_push(&all, (struct pinned_file){"/proc/sys/kernel/hostname", file->text});
    }
    for (size_t i = 0; i < all.count; i++) {
        int descriptor = file_in_memory(span_of(all.at[i].text));
        if (descriptor < 0)
            return false;
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
        fchmod(descriptor, 0444);
        snprintf(terms->files[i].path, TERMS_NAME, "%s", all.at[i].path);
        snprintf(terms->files[i].pinned, TERMS_NAME, "/proc/%d/fd/%d", getpid(), descriptor);
        terms->asked |= TERM_SUPPLIES_FILES;
    }
    return true;
}
