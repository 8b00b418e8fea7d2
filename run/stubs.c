#include "run/stubs.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/namespace.h"
#include "common/os/path.h"
#include "common/os/replace.h"
#include "common/project/link_directory.h"
#include "common/project/pinned.h"
#include "machine/mounts/room.h"
#include "wrappers/pinned/stub.h"
#include "wrappers/tool/links.h"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_stub(const char *path)
{
    return stub_read(path, &(struct stub){0});
}

/* A script finds its files by its own path, and a program of many names, as busybox is, would take them all
 * along. */
static bool can_be_covered(const char *physical, const char *tool)
{
    return text_equal(path_base(physical), tool) && span_starts(file_head(physical, SELFMAG), ELFMAG);
}

/* A program may find its libraries from its own place, as jar does. So it moves into a copy of its prefix, in
 * which all else is a link. */
static const char *move_aside(struct pins *pins, const char *real)
{
    const char *folder = path_directory(real), *prefix = path_directory(folder);
    const char *copy = path_join(pins->room, text_format("prefix-%s", hash_name(span_of(folder))));
    const char *moved = path_join(path_join(copy, path_base(folder)), path_base(real));
    strings names = {0};
    if (!path_exists(copy))
        file_list(prefix, &names);
    if (!file_make_directories(path_directory(moved)) || !file_write(moved, span_of("")))
        return NULL;
    vec_each(name, &names) {
        if (!text_equal(*name, path_base(folder)) &&
            symlink(path_join(prefix, *name), path_join(copy, *name)) != 0) {
            error_set_errno("%s", copy);
            return NULL;
        }
    }
    if (!namespace_bind(real, moved))
        return NULL;
    return moved;
}

static bool cover_all(struct pins *pins, const char *interpreter, const char *tool)
{
    strings found = process_search(tool);
    vec_push(&found, path_join("/usr/bin", tool));
    vec_push(&found, path_join("/bin", tool));
    vec_each(path, &found) {
        const char *physical = path_physical(*path);
        if (!physical || !can_be_covered(physical, tool))
            continue;
        /* The build may be making that very tool. */
        if (getenv("RBCC_ROOT") && path_inside(physical, getenv("RBCC_ROOT")))
            continue;
        if (!room_of(pins))
            return false;
        struct stub stub = {tool, move_aside(pins, physical), getenv(PINNED_VARIABLE),
                            getenv(PINNED_EPOCH_VARIABLE)};
        if (!stub.real || !room_cover(pins, physical, span_of(stub_text(interpreter, &stub)), 0755))
            return false;
    }
    return true;
}

/* A build may record such a stub and use it later, so it says nothing of this run. */
static bool put_on_path(const char *interpreter, const char *tool, const char *real)
{
    const char *text = stub_text(interpreter, &(struct stub){tool, real, "", ""});
    const char *directory = text_format(
        "%s" LINK_DIRECTORY_MARK "%s", path_directory(path_directory(interpreter)), hash_name(span_of(text)));
    const char *path = path_join(directory, tool);
    struct span contents = span_of(text);
    struct replacement replacement;
    if (!process_is_executable(path)) {
        if (!file_make_directories(directory) ||
            !replace_prepare(&replacement, path, path, &(pieces){&contents, 1, 1}))
            return false;
        fchmod(replacement.descriptor, 0755);
        if (!replace_commit(&replacement, &(strings){0}))
            return false;
    }
    strings directories = process_path_directories();
    setenv("PATH", text_format("%s:%s", directory, text_or(getenv("PATH"), strings_join(&directories, ":"))),
           1);
    return true;
}

static bool install(struct pins *pins, const char *tools)
{
    const char *links = links_for_names(getenv("RBCC_ROOT"), STUB_INTERPRETER);
    if (!links)
        return false;
    const char *interpreter = path_join(links, STUB_INTERPRETER);
    strings each = strings_split(tools, " ");
    vec_each(tool, &each) {
        if (pins_make_mounts(pins) && !cover_all(pins, interpreter, *tool))
            return false;
        strings found = process_search(*tool);
        if (!found.count || found.at[0][0] != '/' || is_stub(found.at[0]))
            continue;
        if (!put_on_path(interpreter, *tool, found.at[0]))
            return false;
    }
    return true;
}

bool stubs_install(struct pins *pins)
{
    aspect_set dated = pins->set & (1U << ASPECT_CLOCK | 1U << ASPECT_DATES);
    if (dated && !install(pins, STUB_CLOCK_TOOLS))
        return pins_refuse(pins, dated);
    if (pins_have(pins, ASPECT_ARCHIVES) && !install(pins, STUB_PACKERS))
        return pins_refuse(pins, 1U << ASPECT_ARCHIVES);
    return true;
}
