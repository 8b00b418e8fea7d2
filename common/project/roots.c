#include "common/project/roots.h"

#include "common/base/error.h"
#include "common/os/path.h"
#include "common/project/channel.h"
#include "common/project/evidence.h"
#include "common/project/globs.h"

/* Past this many, more include directories say nothing new and only cost time. */
enum { MOST_MENTIONS = 256 };

struct search {
    struct roots *roots;
    const char *here; /* Physical. */
    struct record record;
    strings elsewhere; /* Physical directories of sources, then of headers. */
    size_t source_count;
};

static const struct rule *rule_for(const struct roots *roots, const char *path)
{
    return map_find(&roots->rules, span_of(path));
}

static bool is_fixed(const struct roots *roots, const char *path)
{
    const struct rule *rule = rule_for(roots, path);
    return rule && text_equal(rule->from, rule->to);
}

static bool is_system_directory(const char *directory)
{
    static const char *const places[] = {
        "/usr/include",   "/usr/lib",         "/usr/share", "/usr/local/include",
        "/usr/local/lib", "/usr/local/share", "/dev",       "/proc"};
    for (size_t i = 0; i < COUNT(places); i++)
        if (path_inside(directory, places[i]))
            return true;
    return false;
}

static void note_directory(struct search *search, const char *directory)
{
    if (search->elsewhere.count >= MOST_MENTIONS || is_system_directory(directory))
        return;
    /* Most are plainly inside a directory that is known, which saves asking the disk. */
    const char *const known[] = {search->here, search->record.source, search->record.build};
    for (size_t i = 0; i < COUNT(known) && !strstr(directory, ".."); i++)
        if (directory[0] != '/' || (known[i] && path_inside(directory, known[i])))
            return;
    const char *physical = path_physical(directory);
    if (physical && !path_inside(physical, search->here))
        strings_add_once(&search->elsewhere, physical);
}

static const char *find_settings_file(const struct search *search)
{
    const char *given = getenv("RBCC_ROOT"), *directory = NULL;
    if (given && *given) {
        if (path_exists(path_join(given, SETTINGS_FILE)))
            return path_join(given, SETTINGS_FILE);
        return NULL;
    }
    if (search->record.source)
        directory = evidence_settings_directory(search->record.source);
    if (!directory)
        directory = evidence_settings_directory(search->here);
    if (directory || search->record.source) {
        if (directory)
            return path_join(directory, SETTINGS_FILE);
        return NULL;
    }
    /* Headers count only where nothing else says what project this is. */
    size_t count = search->source_count;
    if (count < search->elsewhere.count && !evidence_project(search->here).directory)
        count = search->elsewhere.count;
    for (size_t i = 0; !directory && i < count; i++)
        directory = evidence_settings_directory(search->elsewhere.at[i]);
    if (directory)
        return path_join(directory, SETTINGS_FILE);
    return NULL;
}

/* The root that BUILD_PATH_PREFIX_MAP gives for a directory. Rules for / and the like name no project. */
static struct evidence explicit_root(const struct roots *roots, const char *directory)
{
    const struct rule *rule = rule_for(roots, directory);
    return (struct evidence){rule && rule->from[0] == '/' ? path_physical(rule->from) : NULL,
                             rule ? rule->why : NULL};
}

static struct evidence project_at(const struct roots *roots, const char *directory)
{
    struct evidence found = explicit_root(roots, directory);
    if (found.directory)
        return found;
    return evidence_project(directory);
}

static bool is_checkout(struct evidence found)
{
    return found.directory && path_exists(path_join(found.directory, ".git"));
}

static struct evidence guess_source_root(const struct search *search)
{
    const struct roots *roots = search->roots;
    if (roots->settings.file)
        return (struct evidence){path_physical(path_directory(roots->settings.file)), SETTINGS_FILE};
    if (search->record.source && explicit_root(roots, search->record.source).directory)
        return explicit_root(roots, search->record.source);
    if (search->record.source)
        return (struct evidence){search->record.source, search->record.why};

    struct evidence here = project_at(roots, search->here);
    if (!here.directory && !text_equal(roots->working_directory, search->here))
        here = evidence_project(path_normal(roots->working_directory));
    if (here.directory)
        here.directory = path_physical(here.directory);
    if (is_checkout(here) || rule_for(roots, search->here))
        return here;
    /* Sources that lie in another project make this a build directory, even if it has a makefile. */
    size_t witnesses;
    if (here.directory)
        witnesses = search->source_count;
    else
        witnesses = search->elsewhere.count;
    for (size_t i = 0; i < witnesses; i++) {
        const char *directory = search->elsewhere.at[i];
        if (here.directory && path_inside(directory, here.directory))
            break;
        struct evidence there = project_at(roots, directory);
        if (there.directory)
            return there;
    }
    if (here.directory || !evidence_may_be_root(search->here))
        return here;
    return (struct evidence){search->here, "the working directory"};
}

static void cover(struct roots *roots, const char *directory, const char *target, const char *why)
{
    if (directory && !rule_for(roots, directory))
        map_add_weakest(&roots->rules, directory, target, why);
}

/* A project around a root is named from that root, so its own name plays no part. */
static bool cover_enclosing(struct roots *roots, const char *inner, struct evidence project)
{
    if (!project.directory || !inner || !path_inside(inner, project.directory))
        return false;
    if (is_fixed(roots, inner))
        return true;
    const char *up = path_relative(project.directory, inner), *root = map_path(&roots->rules, inner);
    cover(roots, project.directory, text_equal(root, ".") ? up : path_join(*root ? root : ".", up),
          project.why);
    return true;
}

static void cover_build_directory(const struct search *search)
{
    struct roots *roots = search->roots;
    cover(roots, search->record.build, "./build", search->record.why);
    if (rule_for(roots, search->here) || !evidence_may_be_root(search->here))
        return;
    /* A directory that is linked into the tree keeps the name that it has there. */
    if (rule_for(roots, roots->working_directory)) {
        const char *name = map_path(&roots->rules, roots->working_directory);
        cover(roots, search->here, name, "the working directory's physical name");
        return;
    }
    struct evidence top = evidence_project(search->here);
    if (top.directory && !(roots->source && path_inside(roots->source, top.directory)))
        cover(roots, top.directory, "./build", top.why);
    cover(roots, search->here, "./build", "the working directory");
}

static struct evidence common_ancestor(const char *one, const char *other)
{
    while (!path_inside(other, one))
        one = path_directory(one);
    return (struct evidence){evidence_may_be_root(one) ? one : NULL, "it holds the project and its sources"};
}

static void cover_other_projects(const struct search *search)
{
    vec_each(directory, &search->elsewhere) {
        if (rule_for(search->roots, *directory))
            continue;
        struct evidence project = evidence_project(*directory);
        bool has_sources = directory < search->elsewhere.at + search->source_count;
        /* A recorded project in a subdirectory, such as cmake/, builds sources from beside it. */
        if (!project.directory && has_sources && search->record.source)
            project = common_ancestor(search->record.source, *directory);
        if (!cover_enclosing(search->roots, search->roots->source, project) && has_sources)
            cover(search->roots, project.directory, "./external", project.why);
        if (has_sources || !evidence_may_be_root(*directory) || !rule_for(search->roots, search->here))
            continue;
        if (!(search->roots->source && path_inside(search->roots->source, *directory)))
            cover_enclosing(search->roots, search->here,
                            (struct evidence){*directory, "it is above the working directory"});
    }
}

/* Crates are unpacked into cargo's home, and the standard library's sources may be in rustup's. */
static void cover_rust_directories(struct roots *roots, const struct mentions *mentions)
{
    static const char *const homes[][3] = {{"CARGO_HOME", ".cargo", "/cargo"},
                                           {"RUSTUP_HOME", ".rustup", "/rustup"}};
    bool compiles_rust = mentions->sources.count && text_ends(mentions->sources.at[0], ".rs");
    const char *home = getenv("HOME"), *generated = getenv("OUT_DIR");
    if (!getenv("CARGO_MANIFEST_DIR") && !compiles_rust)
        return;
    for (size_t i = 0; i < COUNT(homes); i++) {
        const char *given = getenv(homes[i][0]),
                   *directory = given ? given : path_join(text_or(home, "/"), homes[i][1]);
        const char *physical = path_physical(directory);
        if (!physical || !evidence_may_be_root(physical))
            continue;
        cover(roots, physical, homes[i][2], homes[i][0]);
        if (directory[0] == '/')
            cover(roots, directory, homes[i][2], homes[i][0]);
    }
    const char *output = "";
    if (mentions->outputs.count)
        output = path_directory(mentions->outputs.at[0]);
    const char *start = generated;
    if (compiles_rust || !generated)
        start = output;
    if (start[0] == '/')
        cover(roots, evidence_cargo_target(start), "./build", "cargo's target directory");
}

/* A packaging tool builds in a directory with a random name, inside the root or outside it. */
static void cover_temporary(struct roots *roots, const char *path, const char **last)
{
    const struct rule *rule = rule_for(roots, path);
    const char *outermost = NULL;
    if (path[0] != '/' || is_system_directory(path))
        return;
    if (*last && text_equal(*last, path))
        return;
    *last = path;
    for (; strlen(path) > (rule ? strlen(rule->from) : 1); path = path_directory(path)) {
        if (roots->source && path_inside(roots->source, path))
            break;
        if (evidence_is_temporary(path))
            outermost = path;
    }
    if (!outermost)
        return;
    map inner = {0};
    vec_each(each, &roots->rules)
        if (path_inside(each->from, outermost))
            vec_push(&inner, *each);
    map_add(&roots->rules, outermost, "./build", "a directory with a random name");
    map_append(&roots->rules, &inner);
}

static void cover_temporaries(const struct search *search, const struct mentions *mentions)
{
    const char *last = NULL;
    cover_temporary(search->roots, search->here, &last);
    vec_each(source, &mentions->sources)
        cover_temporary(search->roots, path_directory(*source), &last);
    vec_each(directory, &mentions->directories)
        cover_temporary(search->roots, *directory, &last);
}

/* Explicit rules may give the logical name only. The physical one takes the same place in the order. */
static void add_physical_names(map *rules)
{
    map both = {0};
    vec_each(rule, rules) {
        struct rule twin = *rule;
        if (rule->from[0] == '/')
            twin.from = path_physical(rule->from);
        else
            twin.from = NULL;
        if (twin.from && !text_equal(twin.from, "/") && !map_find(rules, span_of(twin.from)))
            vec_push(&both, twin);
        vec_push(&both, *rule);
    }
    *rules = both;
}

/* Covers a path that reaches a root through a symbolic link, by its outermost ancestor that does. */
static void add_logical_name(struct roots *roots, const char *path)
{
    if (path[0] != '/' || rule_for(roots, path) || is_system_directory(path))
        return;
    const char *physical = path_physical(path), *name = NULL, *target = NULL;
    for (; physical && rule_for(roots, physical) && path[1]; physical = path_physical(path)) {
        name = path;
        target = map_path(&roots->rules, physical);
        /* Above this root, the same name would lead to another one. */
        if (text_equal(rule_for(roots, physical)->from, physical))
            break;
        path = path_directory(path);
    }
    if (name)
        map_add(&roots->rules, name, target, "another name of a root");
}

/* A path such as ../src-1.0/x.c climbs out of one directory and down into a root, and so spells that root's
 * name. Its start, up to that name, is one more name of the root. */
static void add_way_into_root(struct roots *roots, const char *path)
{
    const char *climb = strstr(path, "../");
    if (!climb)
        return;
    for (const char *end = climb + strlen("../"); *end;) {
        end = strchrnul(end + 1, '/');
        const char *way = text_copy(path, (size_t)(end - path));
        if (text_among(path_base(way), ". ..") || text_ends(way, "/"))
            continue;
        const char *physical = path_physical(way);
        if (!physical)
            return;
        const struct rule *rule = rule_for(roots, physical), *known = rule_for(roots, way);
        if (!rule || !text_equal(rule->from, physical) || text_equal(rule->from, rule->to))
            continue;
        if (!known || !text_equal(known->from, way))
            map_add(&roots->rules, way, rule->to, "the way from another directory to a root");
    }
}

static void add_other_name(struct roots *roots, const char *path)
{
    add_logical_name(roots, path);
    add_way_into_root(roots, path);
}

static void add_logical_names(struct roots *roots, const struct mentions *mentions)
{
    add_logical_name(roots, roots->working_directory);
    if (roots->settings.root)
        add_logical_name(roots, roots->settings.root);
    vec_each(source, &mentions->sources)
        add_other_name(roots, path_directory(*source));
    vec_each(output, &mentions->outputs)
        add_other_name(roots, path_directory(*output));
    vec_each(directory, &mentions->directories)
        add_other_name(roots, *directory);
}

/* A build directory keeps the names that it was configured with, also in a later build without `rbpath run`.
 */
static void add_recorded_map(struct roots *roots, const char *value)
{
    map recorded = {0}, rules = {0};
    if (!value || !map_decode(value, &recorded))
        return;
    vec_each(rule, &recorded) {
        rule->why = "the map that CMakeCache.txt records";
        if (!rule_for(roots, rule->from))
            vec_push(&rules, *rule);
    }
    map_append(&rules, &roots->rules);
    roots->rules = rules;
}

/* A rule that maps a directory to itself keeps guesses away from it. After that it is needed only to overrule
 * another rule. */
static void drop_identities(struct roots *roots)
{
    map kept = {0};
    roots->maps_to_itself = roots->source && is_fixed(roots, roots->source);
    vec_each(rule, &roots->rules)
        if (!text_equal(rule->from, rule->to) || map_find(&kept, span_of(rule->from)))
            vec_push(&kept, *rule);
    roots->rules = kept;
}

bool roots_is_pinned(const char *path)
{
    return path_inside(path, ROOTS_PINNED_PLACE) || path_inside(path, ROOTS_FIRST_PLACE);
}

bool roots_find(struct roots *roots, const struct mentions *mentions)
{
    *roots = (struct roots){.working_directory = path_working_directory()};
    struct search search = {roots, .here = path_physical(".")};
    if (!search.here) /* It was deleted. The tool may still work with absolute paths. */
        search.here = roots->working_directory = "/";
    search.record = evidence_record(search.here);
    vec_each(source, &mentions->sources)
        note_directory(&search, path_directory(*source));
    search.source_count = search.elsewhere.count;
    vec_each(directory, &mentions->directories)
        note_directory(&search, *directory);

    if (!settings_load(&roots->settings, find_settings_file(&search)))
        return false;
    if (!map_decode(roots->settings.prefix_map, &roots->rules))
        return false;
    add_recorded_map(roots, search.record.prefix_map);
    add_physical_names(&roots->rules);
    /* This holds also where the build has cleared its environment. */
    const char *place = channel_greeting()->terms.moves[0].inside;
    if (!*place)
        place = ROOTS_PINNED_PLACE;
    if (path_inside(search.here, place))
        cover(roots, place, place, "the pinned place");
    cover_rust_directories(roots, mentions);

    const char *given = roots->settings.root;
    if (given && !path_is_directory(given))
        return fail("the root %s is not a directory", given);
    struct evidence source;
    if (given)
        source = (struct evidence){path_physical(given), "RBCC_ROOT"};
    else
        source = guess_source_root(&search);
    roots->source = source.directory;
    roots->why = source.why;
    cover(roots, source.directory, ".", source.why);
    if (search.record.source &&
        !cover_enclosing(roots, roots->source, (struct evidence){search.record.source, search.record.why}))
        cover(roots, search.record.source, "./external", search.record.why);
    cover_build_directory(&search);
    /* A source can include a sibling's header by its full name, with no trace on the command line. */
    if (search.record.source && roots->source)
        cover_enclosing(roots, roots->source, evidence_checkout(roots->source));
    cover_other_projects(&search);
    cover_temporaries(&search, mentions);
    add_logical_names(roots, mentions);
    drop_identities(roots);
    return true;
}

void roots_tell_run(const struct roots *roots)
{
    vec_each(rule, &roots->rules)
        if (rule->from[0] == '/' && !text_equal(rule->why, MAP_VARIABLE))
            channel_tell(path_inside(rule->to, "./build") ? EVENT_BUILD_DIRECTORY : EVENT_ROOT, rule->from);
}

const char *roots_name(const struct roots *roots, const char *source)
{
    const char *directory = path_physical(path_directory(source));
    const char *file = source;
    if (directory)
        file = path_join(directory, path_base(source));
    const char *inside = NULL;
    if (roots->source)
        inside = path_inside(file, roots->source);
    if (inside)
        return inside;
    return path_normal(map_path(&roots->rules, file));
}

bool roots_exclude(const struct roots *roots, const char *source)
{
    const strings *globs = &roots->settings.exclude;
    if (!globs->count)
        return false;
    const char *name = roots_name(roots, source);
    vec_each(glob, globs) {
        strings meant = globs_from_root(*glob, roots->source);
        if (globs_match(&meant, name))
            return true;
    }
    return false;
}
