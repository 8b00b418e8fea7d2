#include "release/tools/tools.h"

#include "common/base/checksum.h"
#include "common/base/error.h"
#include "common/base/version.h"
#include "common/os/file.h"
#include "common/os/parallel.h"
#include "common/os/path.h"
#include "common/project/link_directory.h"
#include "machine/values.h"
#include "release/published.h"
#include "release/tools/packages.h"
#include "release/tools/used.h"

#include <elf.h>
#include <fnmatch.h>

static const char system_directories[] =
    "/usr /opt /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store";
static const char own_programs[] = "rbcc rbpath rbpath-full",
                  own_wrappers[] = "rbc++ rbfc rbbison rbyacc rbflex";
static const char secret_names[] =
    "*credentials credentials.* .netrc .npmrc .pypirc .env .env.* id_rsa id_ecdsa id_ed25519 "
    "*.keystore *.jks *.p12 *.pfx secring.* settings.xml";
/* Every program reads these, and they seldom explain a difference. */
static const char commonplace[] =
    "/etc/ld.so.cache /etc/passwd /etc/group /etc/nsswitch.conf /etc/hosts /etc/hostname "
    "/etc/localtime /etc/locale.alias";

enum { SECRET_HEAD = 1 << 15 };

struct gathering {
    struct used used;
    struct toolset *tools;
    struct owners owners;
    strings system, named; /* Directories. The second are the user's own choice. */
    strings
        known_directories; /* Further directories of tools, which the record that is being checked lists. */
    strings paths;         /* The path of each tool on this machine. */
    strings *others;
};

const char *tools_path_here(const char *name)
{
    const char *in_home = path_inside(name, PINNED_HOME);
    if (text_equal(path_directory(name), RELEASE_OWN_DIRECTORY) && text_among(path_base(name), own_programs))
        return path_join(path_directory(path_self()), path_base(name));
    return in_home && !path_exists(name) ? path_join(text_or(getenv("HOME"), "/"), in_home) : name;
}

static bool lies_in(const strings *directories, const char *name)
{
    vec_each(directory, directories)
        if (path_inside(name, *directory))
            return true;
    return false;
}

static bool is_in_home(const struct gathering *all, const char *name)
{
    return path_inside(name, PINNED_HOME) || (all->used.home && path_inside(name, all->used.home));
}

static bool is_among_tools(const struct gathering *all, const char *name)
{
    return lies_in(&all->named, name) || (lies_in(&all->system, name) && !is_in_home(all, name));
}

/* A program's source may spell a key's first line too, but not as a line of its own. */
static bool holds_private_key(struct span text)
{
    while (text.size) {
        struct span line = span_take_line(&text);
        if (span_starts(line, "-----BEGIN") && span_find(line, "PRIVATE KEY"))
            return true;
    }
    return false;
}

static bool may_be_secret(const char *path)
{
    strings patterns = strings_split(secret_names, " ");
    vec_each(pattern, &patterns)
        if (fnmatch(*pattern, path_base(path), 0) == 0)
            return true;
    struct pool_scope *scope = pool_open();
    struct span head = file_head(path, SECRET_HEAD);
    bool is_key = strlen(head.data) == head.size && holds_private_key(head);
    pool_close(scope);
    return is_key;
}

static bool sets(const char *text, const char *key)
{
    for (const char *at = text; (at = strcasestr(at, key));) {
        at += strlen(key);
        if (at[strspn(at, "\"' \t")] == '=' || text_after(at, "\":") || text_after(at, ": "))
            return true;
    }
    return false;
}

/* A tool keeps its user's settings at the top of its directory, and what it has downloaded further down. */
static bool is_private_setting(const struct gathering *all, const char *name, const char *path,
                               const struct stat *status)
{
    if (!strings_contain(&all->named, path_directory(name)) || !status->st_size)
        return false;
    const char *head = file_head(path, SECRET_HEAD).data;
    return *path_base(name) == '.' || !(status->st_mode & S_IROTH) ||
           (!(status->st_mode & S_IXUSR) && (sets(head, "token") || sets(head, "password")));
}

static bool is_as_installed(const struct used_file *file, const struct owner *owner)
{
    enum checksum_kind kind =
        owner && owner->digest ? checksum_kind_of(strlen(owner->digest)) : CHECKSUM_KINDS;
    return kind != CHECKSUM_KINDS &&
           text_equal(text_or(checksum_of_file(kind, file->path), ""), owner->digest);
}

static bool is_public(const struct gathering *all, const struct used_file *file, const struct owner *owner)
{
    bool all_may_read = file->status.st_mode & S_IROTH;
    if (owner && all_may_read && (is_among_tools(all, file->name) || is_as_installed(file, owner)))
        return true;
    if (!is_among_tools(all, file->name) || may_be_secret(file->path) ||
        is_private_setting(all, file->name, file->path, &file->status))
        return false;
    return lies_in(&all->named, file->name) || (all_may_read && *path_base(file->name) != '.');
}

static bool is_code(const struct used_file *file)
{
    if (*path_base(file->name) == '.' || file->use == USE_TESTED || may_be_secret(file->path))
        return false;
    return file->use == USE_STARTED ||
           (strstr(path_base(file->name), ".so") && span_starts(file_head(file->path, SELFMAG), ELFMAG));
}

static void add_way(struct gathering *all, const struct used_file *file)
{
    vec_each(link, &file->links)
        vec_push(&all->tools->links, *link);
    vec_each(directory, &file->directories)
        if (is_among_tools(all, *directory))
            vec_push(&all->tools->directories, *directory);
}

static void add_tool(struct gathering *all, struct release_file tool, const char *path,
                     const struct stat *status)
{
    tool.size = (uint64_t)status->st_size;
    tool.is_executable = status->st_mode & S_IXUSR;
    tool.is_read_only = !(status->st_mode & S_IWUSR);
    vec_push(&all->tools->files, tool);
    vec_push(&all->paths, path);
}

static bool is_own(const char *path)
{
    return text_equal(path_directory(path), path_directory(path_self())) &&
           text_among(path_base(path), own_programs);
}

/* Python makes these again from the sources, which it has looked at too. */
static bool is_bytecode_cache(const char *name)
{
    return strstr(text_format("%s/", name), "/__pycache__/");
}

static void add_file(struct gathering *all, const struct used_file *file)
{
    const struct owner *owner = packages_owner(&all->owners, file->path);
    struct release_file tool = {file->name, .use = file->use, .is_packed = is_public(all, file, owner)};
    if (owner) {
        tool.package = owner->package;
        tool.version = owner->version;
    }
    if (tool.is_packed)
        add_way(all, file);
    else if (file->use <= USE_READ && !text_among(file->name, commonplace))
        vec_push(all->others, file->path);
    if (tool.is_packed || is_code(file))
        add_tool(all, tool, file->path, &file->status);
}

static void add_directory(struct gathering *all, const struct used_file *directory)
{
    strings names = {0};
    if (!is_among_tools(all, directory->name) && !strings_contain(&all->known_directories, directory->name))
        return;
    add_way(all, directory);
    vec_push(&all->tools->directories, directory->name);
    if (directory->is_listed)
        file_list(directory->path, &names);
    vec_each(name, &names) {
        struct stat status;
        if (**name == '.' || is_bytecode_cache(path_join(directory->name, *name)) ||
            lstat(path_join(directory->path, *name), &status) != 0 || !(status.st_mode & S_IROTH) ||
            file_changed_since(all->used.run->start, status.st_ctim))
            continue;
        if (S_ISREG(status.st_mode) && lies_in(&all->named, directory->name) &&
            may_be_secret(path_join(directory->path, *name)))
            continue;
        const char *target =
            S_ISLNK(status.st_mode) ? path_link_target(path_join(directory->path, *name)) : NULL;
        if (target)
            vec_push(&all->tools->links, (struct release_link){path_join(directory->name, *name),
                                                               used_name_of(&all->used, target)});
        else
            vec_push(S_ISDIR(status.st_mode) ? &all->tools->directories : &all->tools->names,
                     path_join(directory->name, *name));
    }
}

static void add_own(struct gathering *all)
{
    strings programs = strings_split(own_programs, " "), wrappers = strings_split(own_wrappers, " ");
    vec_each(program, &programs) {
        const char *name = path_join(RELEASE_OWN_DIRECTORY, *program);
        struct stat status;
        if (stat(tools_path_here(name), &status) == 0)
            add_tool(all,
                     (struct release_file){name, .package = "rbcc", RBCC_VERSION, .use = USE_BY_RBCC,
                                           .is_packed = true},
                     tools_path_here(name), &status);
    }
    vec_each(wrapper, &wrappers)
        vec_push(&all->tools->links,
                 (struct release_link){path_join(RELEASE_OWN_DIRECTORY, *wrapper), "rbcc"});
}

static void hash_one(void *context, size_t index, struct report *report)
{
    const struct gathering *all = context;
    const char *digest = checksum_of_file(CHECKSUM_SHA256, all->paths.at[index]);
    (void)report;
    memcpy((char *)all->tools->files.at[index].sha256, text_or(digest, ""), digest ? strlen(digest) : 0);
}

/* A file that the build only tested for may be one that cannot be read. Its name is then enough. */
static void hash_all(struct gathering *all)
{
    release_files *files = &all->tools->files;
    size_t kept = 0;
    vec_each(tool, files)
        tool->sha256 = pool_alloc(CHECKSUM_LONGEST + 1, 1);
    parallel_run(&(struct parallel){hash_one, all, files->count, .label = "hashing the tools"});
    vec_each(tool, files) {
        if (*tool->sha256)
            files->at[kept++] = *tool;
        else if (tool->is_packed)
            vec_push(&all->tools->names, tool->name);
    }
    files->count = kept;
}

/* The root has no cache of libraries, so the loader looks only where the C library lies. */
static void link_cached_libraries(struct gathering *all)
{
    strings settings = {0}, cached = {0};
    const char *usual = NULL;
    file_list("/etc/ld.so.conf.d", &settings);
    vec_each(name, &settings) {
        strings lines = strings_split(file_head(path_join("/etc/ld.so.conf.d", *name), 1 << 16).data, "\n");
        vec_each(line, &lines)
            if (**line == '/' && path_physical(*line))
                vec_push(&cached, path_physical(*line));
    }
    vec_each(tool, &all->tools->files)
        if (text_after(path_base(tool->name), "libc.so.") &&
            strings_contain(&cached, path_directory(tool->name)))
            usual = path_directory(tool->name);
    vec_each(path, &all->used.run->events.of[EVENT_OPENED]) {
        const char *directory =
            usual && strstr(path_base(*path), ".so") ? path_physical(path_directory(*path)) : NULL;
        const char *link = directory ? path_join(usual, path_base(*path)) : NULL;
        if (link && strings_contain(&cached, directory) && path_exists(*path) && !path_exists(link) &&
            is_among_tools(all, directory) && !text_ends(*path, ".so"))
            vec_push(&all->tools->links, (struct release_link){link, *path});
    }
}

static int by_name(const void *one, const void *two)
{
    return strcmp(*(const char *const *)one, *(const char *const *)two);
}

static void put_in_order(struct toolset *tools)
{
    strings taken = {0}, names = {0};
    size_t kept = 0;
    vec_sort(&tools->files, by_name);
    vec_sort(&tools->links, by_name);
    vec_each(link, &tools->links)
        if (!kept || !text_equal(link->name, tools->links.at[kept - 1].name))
            tools->links.at[kept++] = *link;
    tools->links.count = kept;
    vec_each(link, &tools->links)
        vec_push(&taken, link->name);
    vec_each(tool, &tools->files)
        vec_push(&taken, tool->name);
    strings_sort(&taken);
    strings_sort_unique(&tools->directories);
    strings_sort_unique(&tools->names);
    vec_each(name, &tools->names)
        if (!strings_have_sorted(&taken, *name))
            vec_push(&names, *name);
    tools->names = names;
}

static bool holds_tool(const struct toolset *tools, const char *directory)
{
    vec_each(tool, &tools->files)
        if (tool->use != USE_BY_RBCC && tool->is_executable &&
            text_equal(path_directory(tool->name), directory))
            return true;
    vec_each(link, &tools->links)
        if (!text_among(path_base(link->name), own_wrappers) &&
            text_equal(path_directory(link->name), directory))
            return true;
    return false;
}

/* The rest of PATH is only the builder's own habit. */
static const char *used_part_of_path(struct gathering *all)
{
    strings directories = process_path_directories(), kept = {0};
    const char *original = all->used.run->original.source;
    vec_each(directory, &directories) {
        const char *physical = path_physical(*directory);
        if (**directory != '/') {
            vec_push(&kept, *directory);
        } else if (physical && path_inside(physical, original) &&
                   !path_same_file(physical, path_directory(path_self()))) {
            vec_push(&kept, path_join(PUBLISHED_ROOT, path_inside(physical, original)));
        } else if (physical && holds_tool(all->tools, used_name_of(&all->used, physical))) {
            vec_push(&kept, used_name_of(&all->used, *directory));
            used_add(&all->used, *directory, USE_TESTED, false);
        }
    }
    return strings_join(&kept, ":");
}

static strings named_directories(const struct used *used)
{
    strings given = strings_split(text_or(getenv(TOOL_DIRECTORIES_VARIABLE), ""), ",:"), named = {0};
    vec_each(directory, &given) {
        const char *in_home = text_after(*directory, "~/");
        const char *physical =
            path_physical(in_home ? path_join(text_or(getenv("HOME"), "/"), in_home) : *directory);
        if (physical)
            vec_push(&named, used_name_of(used, physical));
    }
    return named;
}

static bool counts(const struct gathering *all, const struct used_file *file)
{
    if (is_bytecode_cache(file->name) || strstr(file->name, LINK_DIRECTORY_MARK) || is_own(file->path))
        return false;
    return S_ISREG(file->status.st_mode) && !file_changed_since(all->used.run->start, file->status.st_ctim);
}

static int home_first(const void *one, const void *two)
{
    const char *home = text_or(path_physical(text_or(getenv("HOME"), "")), "/nonexistent");
    int order = !path_inside(*(const char *const *)one, home) - !path_inside(*(const char *const *)two, home);
    return order ? order : by_name(one, two);
}

/* The check of a record needs no RBCC_TOOL_DIRS to know that record's tools. */
static void name_known(struct gathering *all, const struct toolset *known)
{
    vec_each(tool, &known->files)
        if (tool->is_packed && !is_among_tools(all, tool->name))
            vec_push(&all->named, tool->name);
    vec_each(directory, &known->directories)
        if (!is_among_tools(all, *directory))
            vec_push(&all->known_directories, *directory);
}

bool tools_gather(const struct run *run, const struct toolset *known, struct toolset *tools,
                  const char **search_path, strings *others)
{
    struct gathering all = {
        .tools = tools, .system = strings_split(system_directories, " "), .others = others};
    strings asked = {0};
    used_find(&all.used, run);
    all.named = named_directories(&all.used);
    name_known(&all, known);
    vec_each(file, &all.used.files)
        if (counts(&all, file) && !is_in_home(&all, file->name))
            vec_push(&asked, file->path);
    all.owners = packages_ask(&asked);
    tools->package_manager = all.owners.manager;
    vec_each(file, &all.used.files)
        if (counts(&all, file))
            add_file(&all, file);
    add_own(&all);
    hash_all(&all);
    link_cached_libraries(&all);
    *search_path = used_part_of_path(&all);
    vec_each(file, &all.used.files)
        if (S_ISDIR(file->status.st_mode) && !is_bytecode_cache(file->name))
            add_directory(&all, file);
    put_in_order(tools);
    vec_sort(others, home_first);
    return !process_interrupted() || fail("interrupted");
}
