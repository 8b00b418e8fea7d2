#include "wrappers/generator/renamer.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"
#include "common/project/log.h"
#include "wrappers/generator/renamed_text.h"
#include "wrappers/output/exec_plan.h"
#include "wrappers/output/explain.h"
#include "wrappers/output/shortfall.h"
#include "wrappers/output/watch.h"
#include "wrappers/tool/response.h"

#include <ctype.h>
#include <unistd.h>

struct renamer_plan {
    struct exec_plan exec;
    struct renaming renaming; /* The renaming has no names if the tool runs untouched. */
    strings outputs,
        rule_files; /* The files that the tool may write. Rule files are for make, and keep the real names. */
    const char *unaliased; /* Why a root may stay in them, or NULL. */
};

/* Where a path starts in a word: all of it, or after -X or --name=. A macro's value is the caller's own text.
 */
static size_t path_offset(const char *word)
{
    if (word[0] != '-')
        return 0;
    size_t name = strspn(word, "-abcdefghijklmnopqrstuvwxyz");
    if (word[name] == '=')
        return name + 1;
    if (isalpha((unsigned char)word[1]) && word[1] != 'D')
        return 2;
    return strlen(word);
}

struct paths {
    strings all, files, directories; /* `files` exist already. */
};

static struct paths paths_in(const strings *words, strings *rule_files)
{
    struct paths paths = {.directories = strings_split(".", " ")};
    const char *previous = "";
    vec_each(word, words) {
        const char *path = *word + path_offset(*word);
        const char *option = previous;
        if (**word == '-')
            option = text_copy(*word, path_offset(*word));
        previous = *word;
        if (!*path)
            continue;
        if (text_among(option, "-MF --depfile= --dep-file-path --dep-file-path=") ||
            (text_equal(option, "--depfile") && !watch_can_see(path)) ||
            text_among(path_extension(path), ".dep .deps"))
            vec_push(rule_files, path);
        if (path_is_directory(path)) {
            strings_add_once(&paths.directories, path);
            continue;
        }
        vec_push(&paths.all, path);
        if (watch_can_see(path))
            vec_push(&paths.files, path);
    }
    return paths;
}

/* In each directory that is named, a stem may stand alone, or with its way from another one. */
static strings stems_of(const char *path, const strings *directories)
{
    const char *stem = path_with_extension(path, "");
    const char *whole = path_normal(path_join(path_working_directory(), stem));
    strings names = {0}, stems = {0};
    vec_push(&names, path_base(stem));
    vec_each(directory, directories) {
        const char *inside = path_inside(whole, path_normal(path_join(path_working_directory(), *directory)));
        if (inside)
            strings_add_once(&names, inside);
    }
    vec_push(&stems, stem);
    vec_push(&stems, path);
    vec_each(directory, directories)
        vec_each(name, &names)
            vec_push(&stems, path_join(*directory, *name));
    return stems;
}

/* The name in `%module(OPTIONS) NAME`, in each directory where the tool may write. */
static strings module_stems(const struct paths *paths)
{
    strings stems = {0};
    vec_each(input, &paths->files) {
        struct buffer text = {0};
        const char *name = NULL;
        if (file_read(*input, &text))
            name = strstr(buffer_string(&text), "%module");
        if (!name)
            continue;
        name += strlen("%module");
        name += strspn(name, " \t");
        if (*name == '(')
            name += strcspn(name, ")");
        name += strspn(name, ") \t\"");
        name = text_copy(name, strcspn(name, " \t\r\n\";/"));
        vec_each(directory, &paths->directories)
            strings_add_once(&stems, path_join(*directory, name));
        vec_each(path, &paths->all)
            strings_add_once(&stems, path_join(path_directory(*path), name));
    }
    return stems;
}

static strings possible_outputs(const struct renamer *tool, const struct paths *paths)
{
    strings outputs = {0}, endings = strings_split(tool->endings, " ");
    vec_each(path, &paths->all) {
        /* qdbusxml2cpp takes HEADER:SOURCE. */
        strings parts = strings_split(*path, ":"), stems = stems_of(*path, &paths->directories);
        vec_push(&outputs, *path);
        if (parts.count > 1)
            strings_append(&outputs, &parts);
        vec_each(stem, &stems)
            vec_each(ending, &endings)
                vec_push(&outputs, text_format("%s%s", *stem, *ending));
    }
    strings modules = {0};
    if (tool->names_after_module)
        modules = module_stems(paths);
    vec_each(stem, &modules)
        vec_each(ending, &endings)
            vec_push(&outputs, text_format("%s%s", *stem, *ending));
    return outputs;
}

static const char *aliased_path(struct renamer_plan *plan, const char *path)
{
    struct renaming *renaming = &plan->renaming;
    const struct rule *rule = NULL;
    if (path[0] == '/')
        rule = map_find(renaming->rules, span_of(path));
    if (!rule)
        return path;
    /* A tool that removes `..` as text would remove the alias with it. */
    if (!path_inside(path_normal(path), rule->from)) {
        plan->unaliased = "an argument leads out of the root through ..";
        return path;
    }
    const char *original = text_format("%s/", rule->from), *rest = path + strlen(rule->from);
    size_t length = 0;
    if (renaming->tool->measures_names)
        length = strlen(map_path(renaming->rules, original));
    const char *alias = alias_open(&renaming->names, original, original, length);
    if (alias)
        return text_format("%.*s%s", (int)strlen(alias) - 1, alias, rest);
    return NULL;
}

static const char *aliased_word(struct renamer_plan *plan, const char *word)
{
    const char *path = word + path_offset(word), *second = strstr(path, ":/");
    /* qdbusxml2cpp takes HEADER:SOURCE. */
    if (!second || !map_find(plan->renaming.rules, span_of(second + 1)))
        second = strchr(path, '\0');
    const char *first = aliased_path(plan, text_copy(path, (size_t)(second - path)));
    const char *last = aliased_path(plan, *second ? second + 1 : "");
    if (!first || !last)
        return NULL;
    return text_format("%.*s%s%.1s%s", (int)(path - word), word, first, second, last);
}

static bool is_callers_text(const struct renamer *tool, const char *previous, const char *word)
{
    if (!tool->text_options)
        return false;
    if (text_among(previous, tool->text_options))
        return true;
    return text_among(text_copy(word, strcspn(word, "=")), tool->text_options);
}

/* Why an alias would change what Cython writes, or NULL. */
static const char *package_obstacle(const struct renamer_plan *plan, const strings *words,
                                    const strings *inputs)
{
    if (strings_contain(words, "--gdb") || strings_contain(words, "--gdb-outdir"))
        return "its data for gdb needs the real names";
    vec_each(input, inputs) {
        const struct rule *rule = map_find(plan->renaming.rules, span_of(*input));
        if (!rule || !text_among(path_extension(*input), ".pyx .py"))
            continue;
        if (path_inside(*input, path_physical(".")))
            return "it shortens the name of a source under its working directory itself";
        strings marks = strings_split("__init__.py __init__.pyx __init__.pxd __init__.pyc", " ");
        vec_each(mark, &marks)
            if (path_exists(path_join(rule->from, *mark)))
                return "the root is a Python package, whose name the module takes";
    }
    return NULL;
}

static bool give_aliases(const struct tool *tool, struct renamer_plan *plan)
{
    strings words = {0};
    const char *previous = "";
    vec_each(word, &tool->arguments) {
        const char *aliased = *word;
        if (!is_callers_text(plan->renaming.tool, previous, *word))
            aliased = aliased_word(plan, *word);
        if (!aliased)
            return false;
        vec_push(&words, aliased);
        previous = *word;
    }
    plan->exec.command = tool_command(tool, &words);
    if (plan->renaming.names.count)
        plan->exec.note = "alias: map the aliases in what the tool writes";
    else
        plan->exec.note = "untouched: no argument names a root";
    return true;
}

/* The strongest rule comes first. */
static void keep_real_names(const strings *inputs, struct renamer_plan *plan)
{
    const map *rules = plan->renaming.rules;
    struct buffer text = {0};
    for (size_t i = rules->count; i-- > 0;) {
        const char *root = text_format("%s/", rules->at[i].from);
        if (root[0] == '/' && root[1])
            vec_push(&plan->renaming.names, (struct alias){root, root, root, -1});
    }
    /* An earlier output is no input. */
    vec_each(input, inputs)
        if (!text_among(path_extension(*input), ".c .cpp .cc .cxx .moc"))
            file_read(*input, &text);
    plan->renaming.has_real_names = true;
    plan->renaming.inputs = buffer_span(&text);
    plan->exec.note = "filter: map the roots in the directives and comments that the tool writes";
}

static const void *plan_call(const struct tool *tool)
{
    struct renamer_plan *plan = pool_alloc(1, sizeof *plan);
    const struct renamer *details = tool->role->details;
    strings words = {0};
    bool applies;
    plan->exec = *exec_plan_new(tool);
    plan->renaming = (struct renaming){.tool = details, .rules = &plan->exec.roots.rules};
    vec_each(word, &tool->arguments)
        response_expand(*word, false, &words);
    struct paths paths = paths_in(&words, &plan->rule_files);
    if (!paths.files.count || !path_working_directory())
        return plan;
    if (!exec_plan_find_roots(&plan->exec, &(struct mentions){paths.files, paths.directories, paths.all},
                              &applies))
        return NULL;
    /* #line sets both __FILE__ and the debug name, so it is mapped only when both are. */
    if (!applies || plan->exec.roots.settings.kinds != MAP_BOTH)
        return plan;
    plan->outputs = possible_outputs(details, &paths);
    if (details->reads_packages)
        plan->unaliased = package_obstacle(plan, &words, &paths.files);
    if (details->relates_paths || plan->unaliased || !path_exists(ALIAS_START))
        keep_real_names(&paths.files, plan);
    else if (!give_aliases(tool, plan))
        return NULL;
    return plan;
}

static bool holds_rules(const struct renamer_plan *plan, const char *path, struct span text)
{
    if (strings_contain(&plan->rule_files, path) || text_ends(path, ".dep"))
        return true;
    /* ragel's .d is a source in D. */
    return text_ends(path, ".d") && span_find(span_take_line(&text), ": ");
}

static bool finish_file(const struct renamer_plan *plan, const char *path, struct shortfalls *shortfalls)
{
    struct buffer old = {0};
    if (!file_read(path, &old))
        return false;
    struct span text = buffer_span(&old);
    if (!holds_rules(plan, path, text)) {
        text = renamed_text_map(&plan->renaming, text);
        if (plan->unaliased && map_may_occur(plan->renaming.rules, text))
            shortfalls_add(shortfalls, "%s keeps a root: %s", path, plan->unaliased);
    } else if (!plan->renaming.has_real_names) {
        text = alias_restore(&plan->renaming.names, text, ESCAPE_MAKE);
    }
    if (span_equal(text, buffer_span(&old)))
        return true;
    return replace_file(path, text);
}

/* swig -M prints rules for make, swig -debug-* prints for people, and a tool that fails may print its
 * message. */
static struct span finish_printed(const struct renamer_plan *plan, struct span text, int status)
{
    const strings *words = &plan->exec.command.words;
    bool prints_rules =
        strings_contain(words, "-M") || strings_contain(words, "-MM") || strings_contain(words, "--list");
    vec_each(word, words)
        prints_rules |= text_after(*word, "-debug-") != NULL;
    if (prints_rules || status != 0)
        return alias_restore(&plan->renaming.names, text, ESCAPE_NONE);
    return renamed_text_map(&plan->renaming, text);
}

static bool run(const void *data, int *status)
{
    const struct renamer_plan *plan = data;
    if (!plan->renaming.names.count && !plan->unaliased)
        return exec_plan_run(&plan->exec, status);
    struct shortfalls shortfalls = {.settings = &plan->exec.roots.settings};
    struct buffer said = {0}, printed = {0};
    struct command command = plan->exec.command;
    log_line(shortfalls.settings->log, "%s: %s", plan->exec.note, strings_command(&command.words));
    command.captures_errors = !plan->renaming.has_real_names;
    if (command.captures_errors)
        command.captured = &said;
    else
        command.captured = NULL;
    struct watch *watch = watch_start(&plan->outputs);
    if ((command.output = file_in_memory(span_of(""))) < 0 || !process_run(&command, status))
        return false;
    if (!file_read_back(command.output, &printed))
        return false;
    file_write_descriptor(STDERR_FILENO,
                          alias_restore(&plan->renaming.names, buffer_span(&said), ESCAPE_NONE));
    strings written = watch_written(watch);
    vec_each(path, &written)
        if (!finish_file(plan, *path, &shortfalls))
            return false;
    if (!file_write_descriptor(STDOUT_FILENO, finish_printed(plan, buffer_span(&printed), *status)))
        return fail_in("stdout");
    if (*status != 0)
        return true;
    return shortfalls_settle(&shortfalls, &written);
}

static bool explain(const void *data)
{
    const struct renamer_plan *plan = data;
    explain_roots(&plan->exec.roots, &plan->exec.roots.rules);
    explain_row("method:", plan->exec.note);
    explain_command(&plan->exec.command,
                    plan->renaming.has_real_names ? &(aliases){0} : &plan->renaming.names);
    return true;
}

const struct driver renamer_driver = {plan_call, run, explain};
