#include "wrappers/output/postlink.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/project/log.h"
#include "formats/elf/elf.h"
#include "wrappers/output/rbpath.h"

/* Loaded strings cannot be cured now, so they are worth a look only for the log. */
static bool may_hold_root(const struct postlink *pass, const struct section *section, bool logging)
{
    if (section->flags & SHF_COMPRESSED || text_after(section->name, ".zdebug"))
        return !pass->trusts_compressed;
    if (text_after(section->name, ".gnu.lto_"))
        return false;
    if (section->flags & SHF_ALLOC && !logging)
        return false;
    /* clang puts a backslash before each space in a command line that it records. */
    vec_each(rule, &pass->rules)
        if (strchr(rule->from, ' ') &&
            span_find(section->stored, span_replace(span_of(rule->from), " ", "\\ ").data))
            return true;
    if (map_may_occur(&pass->rules, section->stored))
        return true;
    map symbols = {0};
    if (section->type == SHT_STRTAB)
        symbols = map_for_symbols(&pass->rules);
    return map_may_occur(&symbols, section->stored);
}

static bool may_need_rewriting(const struct postlink *pass, const char *path, bool logging)
{
    struct span bytes;
    struct elf elf;
    bool may = false;
    if (!file_map(path, &bytes))
        return false;
    if (elf_is(bytes) && elf_open(&elf, bytes))
        for (size_t i = 0; !may && i < elf.sections.count; i++)
            may = may_hold_root(pass, &elf.sections.at[i], logging);
    file_unmap(bytes);
    return may;
}

static strings map_options(const map *rules, struct shortfalls *shortfalls)
{
    strings options = {0};
    vec_each(rule, rules) {
        /* rbpath prefers the longest rule, so each one carries the verdict of the whole list. */
        const struct rule *winner = map_find(rules, span_of(text_format("%s/", rule->from)));
        if (strchr(rule->to, '='))
            shortfalls_add(shortfalls, "rewrite: cannot map %s to %s, which has a '='", rule->from, rule->to);
        else if (winner == rule && rule->from[0] == '/' && rule->from[1])
            vec_push(&options,
                     text_format("--map=%s%s=%s", rule->from, rule->eats_slash ? "/" : "", rule->to));
    }
    return options;
}

void postlink_clean(const struct postlink *pass, const strings *files, struct shortfalls *shortfalls)
{
    const char *log = shortfalls->settings->log;
    bool needed = pass->renews_split_ids;
    for (size_t i = 0; !needed && i < files->count; i++)
        needed = may_need_rewriting(pass, files->at[i], log);
    if (!needed)
        return;
    strings words = strings_split("rewrite --drop-maps", " "), maps = map_options(&pass->rules, shortfalls);
    if (!maps.count)
        return;
    if (!log)
        vec_push(&words, "--for-wrapper");
    if (pass->keeps_build_id)
        vec_push(&words, "--keep-build-id");
    if (pass->renews_split_ids)
        vec_push(&words, "--new-split-ids");
    strings_append(&words, &maps);
    vec_push(&words, "--");
    strings_append(&words, files);

    struct buffer said = {0};
    if (rbpath_ask(&words, &said) == OUTCOME_ERROR)
        shortfalls_add(shortfalls, "rewrite: %s", error_text());
    strings lines = strings_split(buffer_string(&said), "\n");
    vec_each(line, &lines)
        log_line(log, "rewrite: %s", *line);
}
