#include "wrappers/postlink.h"

#include "common/error.h"
#include "common/file.h"
#include "common/path.h"
#include "common/process.h"
#include "formats/elf.h"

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

void postlink_clean(const struct settings *settings, const map *rules, const strings *files)
{
    bool needed = false;
    vec_each(file, files)
        needed = needed || may_need_rewriting(*file, rules, settings->log);
    if (!needed)
        return;
    struct command command = {.words = strings_split("rbpath rewrite --drop-maps", " ")};
    command.program = path_join(path_directory(path_self()), "rbpath");
    vec_push(&command.environment, "SOURCE_DATE_EPOCH");
    size_t fixed = command.words.count;
    vec_each(rule, rules) {
        /* rbpath prefers the longest rule, so each one carries the verdict of the whole list. */
        const struct rule *winner = map_find(rules, span_of(text_format("%s/", rule->from)));
        if (winner == rule && rule->from[0] == '/' && rule->from[1] && !strchr(rule->to, '='))
            vec_push(&command.words,
                     text_format("--map=%s%s=%s", rule->from, rule->eats_slash ? "/" : "", rule->to));
    }
    if (command.words.count == fixed)
        return;
    vec_push(&command.words, "--");
    strings_append(&command.words, files);

    struct buffer said = {0};
    int status = 0;
    if (!process_gather(&command, &said, &status) && !said.size)
        settings_log(settings, "rewrite: %s", error_text());
    strings lines = strings_split(buffer_string(&said), "\n");
    vec_each(line, &lines)
        settings_log(settings, "rewrite: %s", *line);
}
