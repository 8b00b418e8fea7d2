#include "wrappers/postlink.h"

#include "common/error.h"
#include "common/file.h"
#include "formats/elf.h"
#include "wrappers/job.h"

/* Loaded strings cannot be cured now, so they are worth a look only for the log. */
static bool may_need_rewriting(const char *path, const map *rules, bool logging)
{
    struct span bytes;
    struct elf elf;
    bool may = false;
    if (!file_map(path, &bytes))
        return false;
    if (elf_is(bytes) && elf_open(&elf, bytes))
        vec_each(section, &elf.sections)
            may = may || section->flags & SHF_COMPRESSED || text_after(section->name, ".zdebug") ||
                  ((logging || !(section->flags & SHF_ALLOC)) && map_may_occur(rules, section->stored));
    file_unmap(bytes);
    return may;
}

static map rules_for(const struct attempt *attempt)
{
    const struct call *call = attempt->call;
    map rules = {0};
    if (call->roots.settings.kinds & MAP_DEBUG)
        map_append(&rules, &call->roots.rules);
    map_append(&rules, &call->maps[MAP_DEBUG].own);
    map aliased = spelling_prefixes(&attempt->spelling, &call->maps[MAP_DEBUG].all);
    vec_each(prefix, &aliased)
        map_add(&rules, prefix->from, prefix->to, NULL);
    if (attempt->set & DO_HIDE_DIRECTORY && attempt->set & (NO_DEBUG_FLAG | DO_OMIT_DEBUG_MAPS | IN_ASSEMBLY))
        map_add(&rules, SPELLING_HERE, map_path(&call->maps[MAP_DEBUG].all, call->roots.working_directory),
                NULL);
    return rules;
}

void postlink_clean(const struct attempt *attempt, const strings *files)
{
    const struct settings *settings = &attempt->call->roots.settings;
    map rules = rules_for(attempt);
    /* When it optimises, gcc hashes addresses in its own memory into the ID, which then differs from run to
     * run. */
    facts random_ids = MAKES_CODE | SPLITS_DWARF | BY_GCC;
    bool new_ids = (attempt->set & random_ids) == random_ids && files->count > 1, needed = new_ids;
    vec_each(file, files)
        needed = needed || may_need_rewriting(*file, &rules, settings->log);
    if (!needed)
        return;
    strings words = strings_split("rewrite --drop-maps", " ");
    vec_each(word, &attempt->line.words)
        if (strstr(*word, "--build-id=0x"))
            vec_push(&words, "--keep-build-id");
    if (new_ids)
        vec_push(&words, "--new-split-ids");
    size_t fixed = words.count;
    vec_each(rule, &rules) {
        /* rbpath prefers the longest rule, so each one carries the verdict of the whole list. */
        const struct rule *winner = map_find(&rules, span_of(text_format("%s/", rule->from)));
        if (strchr(rule->to, '='))
            settings_log(settings, "rewrite: cannot map %s to %s, which has a '='", rule->from, rule->to);
        else if (winner == rule && rule->from[0] == '/' && rule->from[1])
            vec_push(&words, text_format("--map=%s%s=%s", rule->from, rule->eats_slash ? "/" : "", rule->to));
    }
    if (words.count == fixed)
        return;
    vec_push(&words, "--");
    strings_append(&words, files);

    struct buffer said = {0};
    if (!job_ask_rbpath(&words, &said) && !said.size)
        settings_log(settings, "rewrite: %s", error_text());
    strings lines = strings_split(buffer_string(&said), "\n");
    vec_each(line, &lines)
        settings_log(settings, "rewrite: %s", *line);
}
