#include "release/tools/used.h"

#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/evidence.h"
#include "common/project/link_directory.h"
#include "formats/elf/elf.h"
#include "machine/values.h"

#include <link.h>

const char *used_name_of(const struct used *used, const char *path)
{
    const char *real = used->run->pins.real_home, *inside = real ? path_inside(path, real) : NULL;
    return inside ? path_join(used->home, inside) : path;
}

static bool is_source(const struct used *used, const char *path)
{
    const struct clean_copy *copy = used->run->pins.copy;
    return path_inside(path, used->tree) ||
           (copy && (path_inside(path, copy->slot.parent) || path_inside(path, copy->original)));
}

static bool is_of_the_kernel(const char *name)
{
    return path_inside(name, "/proc") || path_inside(name, "/sys") || path_inside(name, "/dev");
}

/* Walks the path as the kernel did for the build. The home may be a mount that only the build had. */
static bool resolve(const struct used *used, const char *path, struct used_file *file)
{
    enum { MOST_LINKS = 40 };
    const char *rest = path;
    file->name = file->path = "/";
    for (int links = 0; *(rest += strspn(rest, "/"));) {
        const char *step = text_copy(rest, strcspn(rest, "/")), *above = file->name;
        rest += strlen(step);
        if (text_equal(step, "..") && !is_source(used, file->path))
            vec_push(&file->directories, above);
        file->name = path_normal(path_join(above, step));
        file->path = pins_outside(&used->run->pins, file->name);
        if (is_of_the_kernel(file->name) ||
            (lstat(file->path, &file->status) != 0 && !text_equal(file->name, "/home")))
            return false;
        if (!S_ISLNK(file->status.st_mode))
            continue;
        const char *target = text_or(path_link_target(file->path), "");
        if (!is_source(used, file->path))
            vec_push(&file->links,
                     (struct release_link){used_name_of(used, file->name), used_name_of(used, target)});
        rest = text_format("%s/%s", target, rest);
        file->name = *target == '/' ? "/" : above;
        file->path = pins_outside(&used->run->pins, file->name);
        if (++links > MOST_LINKS)
            return false;
    }
    file->name = used_name_of(used, file->name);
    return !is_source(used, file->path) && lstat(file->path, &file->status) == 0;
}

void used_add(struct used *used, const char *path, enum tool_use use, bool is_listed)
{
    struct used_file file = {.use = use, .is_listed = is_listed};
    if (*path != '/' || !resolve(used, path, &file))
        return;
    uint64_t key = hash_bytes(span_of(file.name)), number = table_get(&used->by_name, key);
    if (!number) {
        vec_push(&used->files, file);
        table_put(&used->by_name, key, used->files.count);
        return;
    }
    struct used_file *known = &used->files.at[number - 1];
    known->use = use < known->use ? use : known->use;
    known->is_listed |= is_listed;
    strings_append(&known->directories, &file.directories);
    vec_each(link, &file.links)
        vec_push(&known->links, *link);
}

/* A build that finds one of our links on PATH would have found the tool behind it. */
static void add_noted(struct used *used, const char *path, enum event_kind kind)
{
    static const enum tool_use uses[EVENT_KINDS] = {[EVENT_STARTED] = USE_STARTED,
                                                    [EVENT_OPENED] = USE_READ,
                                                    [EVENT_TESTED] = USE_TESTED,
                                                    [EVENT_LISTED] = USE_TESTED};
    if (!link_directory_is(path_directory(path))) {
        used_add(used, path, uses[kind], kind == EVENT_LISTED);
        return;
    }
    strings found = process_search(path_base(path));
    if (found.count)
        used_add(used, found.at[0], USE_TESTED, false);
}

/* The kernel opens a program's loader itself. */
static void add_loader(struct used *used, const char *program, enum tool_use use)
{
    struct span bytes = {0};
    struct elf elf;
    if (file_map(program, &bytes) && elf_is(bytes) && elf_open(&elf, bytes)) {
        vec_each(segment, &elf.segments)
            if (segment->type == PT_INTERP && segment->offset < bytes.size)
                used_add(
                    used,
                    text_copy(bytes.data + segment->offset,
                              strnlen(bytes.data + segment->offset, bytes.size - (size_t)segment->offset)),
                    use, false);
    }
    file_unmap(bytes);
}

static int add_own_library(struct dl_phdr_info *library, size_t size, void *used)
{
    (void)size;
    used_add(used, library->dlpi_name, USE_BY_RBCC, false);
    return 0;
}

/* A checker who has only the tools needs git for the clean copy. The loader lists its libraries. */
static void add_git(struct used *used)
{
    strings found = process_search("git");
    struct command command = {.words = strings_split("git --version", " "),
                              .environment = strings_split("LD_TRACE_LOADED_OBJECTS=1", " ")};
    struct buffer said = {0};
    if (!found.count || !process_gather(&command, &said, &(int){0}))
        return;
    strings words = strings_split(buffer_string(&said), " \t\n");
    vec_push(&words, found.at[0]);
    vec_each(word, &words)
        used_add(used, *word, USE_BY_RBCC, false);
}

void used_find(struct used *used, const struct run *run)
{
    bool is_home_moved = !text_equal(pins_outside(&run->pins, PINNED_HOME), PINNED_HOME);
    *used = (struct used){run, is_home_moved ? PINNED_HOME : run->pins.real_home,
                          evidence_outermost_checkout(run->roots.source), .files = {0}};
    for (enum event_kind kind = EVENT_STARTED; kind <= EVENT_LISTED; kind++)
        vec_each(path, &run->events.of[kind])
            add_noted(used, *path, kind);
    for (size_t i = 0, count = used->files.count; i < count; i++)
        if (used->files.at[i].use == USE_STARTED)
            add_loader(used, used->files.at[i].path, USE_READ);
    dl_iterate_phdr(add_own_library, used);
    add_loader(used, path_self(), USE_BY_RBCC);
    if (run->copy.commit)
        add_git(used);
}
