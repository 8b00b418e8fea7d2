#include "verify/against/deviations.h"

#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/parallel.h"
#include "common/os/path.h"
#include "common/project/checkout.h"
#include "release/subjects.h"
#include "release/tools/tools.h"

const char *const deviations_states[] = {"changed", "missing", "extra", "unused"};

static void compare_texts(strings *lines, const char *what, const char *theirs, const char *ours)
{
    if (!text_equal(theirs, ours))
        vec_push(lines, text_format("%s: the record has %s, and this build %s", what, theirs, ours));
}

static const char *first_of(const strings *names)
{
    if (!names->count)
        return "";
    return text_format(": %s%s", names->at[0],
                       names->count > 1 ? text_format(", and %zu more", names->count - 1) : "");
}

strings deviations_of_source(const struct release *theirs, const struct release *ours,
                             const struct clean_copy *copy)
{
    const char *git = checkout_git_directory(copy->original);
    const char *from = theirs->address ? text_format(" of %s", theirs->address) : "";
    strings lines = {0};
    if (theirs->commit && !ours->commit)
        vec_push(&lines,
                 text_format("source: the record is of the git commit %s%s, and this tree is no checkout",
                             theirs->commit, from));
    if (theirs->commit && ours->commit)
        compare_texts(&lines, "commit", theirs->commit, ours->commit);
    if (theirs->commit && !theirs->is_clean)
        vec_push(&lines, text_format("source: the record's tree had changes that were not committed%s",
                                     first_of(&theirs->edits)));
    if (ours->commit && !ours->is_clean)
        vec_push(&lines, text_format("source: this tree has changes that are not committed%s",
                                     first_of(&ours->edits)));
    if (copy->lacking_tags.count)
        vec_push(&lines, text_format("source: this clone lacks the history of the record's tags%s",
                                     first_of(&copy->lacking_tags)));
    if (theirs->commit && git && path_exists(path_join(checkout_shared_directory(git), "shallow")))
        vec_push(&lines, "source: this clone is shallow; 'git fetch --unshallow --tags' completes it");
    if (copy->written.absent.count)
        vec_push(&lines, text_format("source: a submodule or a large file is not fetched%s",
                                     first_of(&copy->written.absent)));
    if (theirs->unfetched.count)
        vec_push(&lines, text_format("source: the record's tree lacked a submodule or a large file%s",
                                     first_of(&theirs->unfetched)));
    vec_each(input, &theirs->inputs)
        if (!subjects_has_hash(path_join(copy->root, input->name), input))
            vec_push(&lines,
                     text_format("source: the input %s has another hash than the record's", input->name));
    return lines;
}

struct search {
    const release_files *tools;
    bool *is_here;
};

static void look_for(void *context, size_t index, struct report *report)
{
    const struct search *search = context;
    const struct release_file *tool = &search->tools->at[index];
    (void)report;
    search->is_here[index] = subjects_has_hash(subjects_file_inside("/", tools_path_here(tool->name)), tool);
}

tool_deviations deviations_of_machine(const struct release *theirs)
{
    const release_files *tools = &theirs->tools.files;
    struct search search = {tools, pool_alloc(tools->count, sizeof(bool))};
    tool_deviations found = {0};
    /* A record of version 1 has no paths. */
    if (theirs->version < 2)
        return found;
    parallel_run(&(struct parallel){look_for, &search, tools->count, .label = "comparing the tools"});
    vec_each(tool, tools)
        if (!search.is_here[tool - tools->at])
            vec_push(&found,
                     (struct tool_deviation){
                         tool, NULL, path_exists(tools_path_here(tool->name)) ? TOOL_CHANGED : TOOL_MISSING});
    return found;
}

/* Finds a tool by its name or by its hash. */
static struct table index_of(const release_files *tools)
{
    struct table index = {0};
    vec_each(tool, tools) {
        table_put(&index, hash_bytes(span_of(tool->name)), (uint64_t)(tool - tools->at) + 1);
        table_put(&index, hash_bytes(span_of(tool->sha256)), (uint64_t)(tool - tools->at) + 1);
    }
    return index;
}

static const struct release_file *find(const release_files *tools, const struct table *index, const char *key)
{
    uint64_t number = table_get(index, hash_bytes(span_of(key)));
    return number ? &tools->at[number - 1] : NULL;
}

void deviations_add_used(tool_deviations *found, const struct release *theirs, const struct release *ours,
                         bool is_complete)
{
    const release_files *old = &theirs->tools.files, *new = &ours->tools.files;
    struct table old_index = index_of(old), new_index = index_of(new), listed = {0};
    size_t kept = 0;
    vec_each(deviation, found) {
        table_put(&listed, (uint64_t)(deviation->theirs - old->at), 1);
        deviation->ours = find(new, &new_index, deviation->theirs->name);
        /* The same bytes may lie elsewhere here. */
        if (deviation->ours || !find(new, &new_index, deviation->theirs->sha256))
            found->at[kept++] = *deviation;
    }
    found->count = kept;
    vec_each(tool, old)
        if (is_complete && tool->use <= USE_READ && !table_get(&listed, (uint64_t)(tool - old->at)) &&
            !find(new, &new_index, tool->sha256))
            vec_push(found, (struct tool_deviation){tool, NULL, TOOL_UNUSED});
    bool any_differs = found->count;
    vec_each(tool, new) {
        bool is_known = find(old, &old_index, tool->name) || find(old, &old_index, tool->sha256);
        bool counts =
            theirs->version > 1 ? tool->use != USE_BY_RBCC : any_differs && tool->use == USE_STARTED;
        if (!is_known && counts)
            vec_push(found, (struct tool_deviation){NULL, tool, TOOL_EXTRA});
    }
}

static const struct release_file *file_of(const struct tool_deviation *deviation)
{
    return deviation->theirs ? deviation->theirs : deviation->ours;
}

/* A program shapes the release more than a header, and a header more than a library that a program only
 * loads. */
static int rank_of(const struct tool_deviation *deviation)
{
    const struct release_file *file = file_of(deviation);
    bool is_loaded = file->use == USE_READ && strstr(path_base(file->name), ".so.");
    return 4 * (int)file->use + 2 * is_loaded + (deviation->state == TOOL_UNUSED);
}

static int by_rank(const void *a, const void *b)
{
    const struct tool_deviation *one = a, *two = b;
    return rank_of(one) != rank_of(two) ? ORDER(rank_of(one), rank_of(two))
                                        : strcmp(file_of(one)->name, file_of(two)->name);
}

static const char *describe(const struct tool_deviation *first, size_t more)
{
    static const char *const phrases[] = {"differs", "is not here", "was used only here",
                                          "was used only by the record's build"};
    const struct release_file *file = file_of(first);
    const char *here = first->theirs && first->ours && first->ours->version ? first->ours->version : NULL;
    struct buffer line = {0};
    buffer_text(&line, "tool: ");
    if (file->package || file->version)
        buffer_format(&line, "%s%s%s%s: ", text_or(file->package, ""),
                      file->package && file->version ? " " : "", text_or(file->version, ""),
                      here && !text_equal(here, text_or(file->version, "")) ? text_format(", here %s", here)
                                                                            : "");
    buffer_format(&line, "%s %s", file->name, phrases[first->state]);
    if (more)
        buffer_format(&line, ", with %s", text_counted(more, "more file"));
    return line.data;
}

strings deviations_of_tools(tool_deviations *found)
{
    struct table counts = {0};
    strings lines = {0};
    vec_sort(found, by_rank);
    for (int pass = 0; pass < 2; pass++) {
        vec_each(deviation, found) {
            const struct release_file *file = file_of(deviation);
            const char *group =
                text_or(file->package, file->use == USE_STARTED ? file->name : path_directory(file->name));
            uint64_t key = hash_bytes(span_of(group)), count = table_get(&counts, key);
            if (pass && count != UINT64_MAX)
                vec_push(&lines, describe(deviation, (size_t)count - 1));
            table_put(&counts, key, pass ? UINT64_MAX : count + 1);
        }
    }
    return lines;
}

static const char *variable_named(const strings *variables, const char *other)
{
    vec_each(variable, variables)
        if (strncmp(*variable, other, strcspn(other, "=") + 1) == 0)
            return *variable;
    return NULL;
}

static void compare_variables(strings *lines, const struct release *theirs, const struct release *ours)
{
    vec_each(variable, &theirs->variables)
        if (!text_after(*variable, "SOURCE_DATE_EPOCH="))
            compare_texts(lines, "variable", *variable,
                          text_or(variable_named(&ours->variables, *variable), "none"));
    vec_each(variable, &ours->variables)
        if (!variable_named(&theirs->variables, *variable) &&
            (theirs->version > 1 || !text_after(*variable, "PATH=")))
            compare_texts(lines, "variable", "none", *variable);
}

/* A build may take in whatever a directory of tools holds, as it does plug-ins. */
static void compare_listings(strings *lines, const struct toolset *one, const struct toolset *other,
                             const char *whose)
{
    strings names = {0}, known = {0};
    strings_append(&known, &other->names);
    vec_each(tool, &other->files)
        vec_push(&known, tool->name);
    strings_sort(&known);
    vec_each(name, &one->names)
        if (!strings_have_sorted(&known, *name) &&
            strings_have_sorted(&other->directories, path_directory(*name)))
            vec_push(&names, *name);
    if (names.count)
        vec_push(lines, text_format("listing: only %s saw%s", whose, first_of(&names)));
}

strings deviations_of_call(const struct release *theirs, const struct release *ours, bool is_in_root)
{
    strings lines = {0};
    compare_texts(&lines, "command", strings_command(&theirs->command), strings_command(&ours->command));
    compare_texts(&lines, "directory", theirs->directory, ours->directory);
    if (!is_in_root) {
        compare_variables(&lines, theirs, ours);
        compare_listings(&lines, &ours->tools, &theirs->tools, "this build");
        compare_listings(&lines, &theirs->tools, &ours->tools, "the record's build");
        compare_texts(&lines, "rbcc", theirs->rbcc_version, ours->rbcc_version);
    }
    if (theirs->file_system && ours->file_system)
        compare_texts(&lines, "file system", theirs->file_system, ours->file_system);
    return lines;
}
