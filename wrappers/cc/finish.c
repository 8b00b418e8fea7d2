#include "wrappers/cc/finish.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"
#include "wrappers/cc/names/leaks.h"
#include "wrappers/cc/names/preprocessed.h"
#include "wrappers/cc/names/stored.h"
#include "wrappers/output/postlink.h"

static bool edits_names(const struct plan *plan)
{
    return plan_has(plan, METHOD_SHORTEN) || plan_has(plan, METHOD_PAD);
}

/* Returns true if the output changed. */
static bool map_names(const struct invocation *invocation, struct span *output, struct shortfalls *shortfalls)
{
    const struct plan *plan = invocation->plan;
    const struct call *call = invocation->call;
    if (plan_maps_text(plan)) {
        *output = preprocessed_map(&invocation->spelling, *output);
        return true;
    }
    struct stored_edit edit = {&invocation->spelling.aliases,
                               alias_prefixes(&invocation->spelling.aliases, &call->macro.all),
                               invocation->debug_names, !plan_has(plan, METHOD_SHORTEN),
                               plan->pads_bytecode ? &call->macro.all : NULL};
    enum stored_result result = STORED_NONE;
    if (edits_names(plan))
        result = stored_map(&edit, output);
    if (result == STORED_IN_PIECES)
        shortfalls_add(shortfalls, "%s: the code holds a file's name in pieces, so names keep their alias",
                       call->product);
    return result == STORED_EDITED;
}

static bool map_names_in_file(const struct invocation *invocation, const char *path,
                              struct shortfalls *shortfalls)
{
    struct span mapping;
    if (!file_map(path, &mapping))
        return false;
    struct span output = mapping;
    /* A cache may have made the file a hard link to its own copy. */
    bool done = !map_names(invocation, &output, shortfalls) || replace_file(path, output);
    file_unmap(mapping);
    return done;
}

static map rewriting_rules(const struct invocation *invocation)
{
    const struct call *call = invocation->call;
    map rules = {0};
    if (call->roots.settings.kinds & MAP_DEBUG)
        map_append(&rules, &call->roots.rules);
    map_append(&rules, &call->debug.own);
    /* tcc asks the kernel where it runs. */
    const char *moved = NULL;
    if (invocation->spelling.directory)
        moved = path_physical(invocation->spelling.directory);
    if (moved)
        map_add(&rules, moved, ".", NULL);
    /* Other objects may come from a build that spells its directory as we hide ours. */
    vec_each(prefix, &invocation->debug_names)
        if (!text_equal(prefix->from, ALIAS_HERE) || invocation->plan->facts.makes_code)
            map_add(&rules, prefix->from, prefix->to, NULL);
    return rules;
}

static void rewrite(const struct invocation *invocation, const strings *files, struct shortfalls *shortfalls)
{
    const struct facts *facts = &invocation->plan->facts;
    struct postlink pass = {.rules = rewriting_rules(invocation)};
    /* When it optimises, gcc hashes addresses in its own memory into the ID, which then differs from run to
     * run. */
    vec_each(file, files)
        pass.renews_split_ids |= facts->is_gcc && facts->makes_code && text_ends(*file, ".dwo");
    vec_each(word, &invocation->line.words)
        pass.keeps_build_id |= strstr(*word, "--build-id=0x") != NULL;
    postlink_clean(&pass, files, shortfalls);
}

static void check(const struct invocation *invocation, struct span output, struct shortfalls *shortfalls)
{
    const struct plan *plan = invocation->plan;
    const struct facts *facts = &plan->facts;
    const struct call *call = invocation->call;
    if (facts->probe_failed) {
        shortfalls_add(shortfalls, "nothing is mapped, because %s failed on a small test file: %s",
                       call->tool.path, call->abilities.failure);
        return;
    }
    bool in_debug_data_too = (facts->is_strict || plan->obstacle) && (!facts->links || facts->postlink_on);
    const char *path = leaks_first(call, output, in_debug_data_too);
    /* gcc's bytecode is compressed, and always names its source. */
    if (!path && plan->obstacle && facts->is_gcc && facts->uses_lto && facts->mapped_source && !facts->links)
        path = cmdline_source(&call->line)->value;
    /* Assembly text cannot be rewritten. */
    bool escapes_maps = facts->option_names_root || plan->omits_debug_maps;
    if (!path && escapes_maps && !facts->makes_elf && map_may_occur(&call->roots.rules, output))
        path = call->roots.source;
    if (path)
        shortfalls_add(shortfalls, "%s keeps the path %s: %s", call->product, path,
                       plan->obstacle ? plan->obstacle : "no flag or alias reaches that name");
}

bool finish_files(const struct invocation *invocation, const strings *files, struct shortfalls *shortfalls)
{
    const struct plan *plan = invocation->plan;
    vec_each(path, files)
        if (edits_names(plan) && !map_names_in_file(invocation, *path, shortfalls))
            return false;
    const aliases *list = &invocation->spelling.aliases;
    if (plan->facts.uses_lto && !plan->facts.links && list->count &&
        list->at[0].descriptor != FILE_FIRST_INHERITED)
        shortfalls_add(shortfalls, "%s holds other aliases than usual, because descriptor %d is not free",
                       invocation->call->product, FILE_FIRST_INHERITED);
    if (plan_has(plan, METHOD_REWRITE))
        rewrite(invocation, files, shortfalls);
    vec_each(path, files) {
        struct span output;
        if (!plan_has(plan, METHOD_CHECK) || !file_map(*path, &output))
            continue;
        check(invocation, output, shortfalls);
        file_unmap(output);
    }
    return true;
}

struct span finish_printed(const struct invocation *invocation, struct span output,
                           struct shortfalls *shortfalls)
{
    map_names(invocation, &output, shortfalls);
    if (plan_has(invocation->plan, METHOD_CHECK))
        check(invocation, output, shortfalls);
    return output;
}
