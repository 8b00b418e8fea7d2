#include "wrappers/cc/names/move.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "wrappers/output/watch.h"

#include <ctype.h>
#include <unistd.h>

/* They are part of what the build says, so a relative item forbids the move. */
static const char include_variables[] =
    "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH OBJC_INCLUDE_PATH "
    "OBJCPLUS_INCLUDE_PATH GCC_EXEC_PREFIX COMPILER_PATH SDKROOT LD_PRELOAD";
/* They differ between machines and must not decide how names are spelled, so their items are made absolute.
 */
static const char machine_variables[] = "PATH LD_LIBRARY_PATH TMPDIR TMP TEMP CCACHE_DIR CCACHE_TEMPDIR "
                                        "CCACHE_LOGFILE CCACHE_CONFIGPATH CCACHE_PATH CCACHE_EXTRAFILES";
/* They add options or by-products. */
static const char forbidding_variables[] = "GCC_COMPARE_DEBUG CCC_OVERRIDE_OPTIONS CC_PRINT_OPTIONS "
                                           "CC_PRINT_HEADERS CC_LOG_DIAGNOSTICS";

/* A mapped path, as `directory` and then `rest` on the disk, and as `target` and then `rest` to the program.
 */
struct mapped {
    const char *directory, *target, *rest;
};

static const char *directory_of(const struct argument *input)
{
    if (!names_a_directory(input))
        return path_leading(input->value);
    if (text_ends(input->value, "/"))
        return input->value;
    return text_format("%s/", input->value);
}

static bool is_dot(const char *target)
{
    return !*target || text_equal(target, "./");
}

/* The maps must give the same name to everything under the directory, and leave that name alone. */
static bool maps_agree(const struct call *call, const char *directory, const char *name)
{
    const map *kinds[] = {&call->macro.all, &call->debug.all};
    for (size_t i = 0; i < (call->line.traits & TRAIT_DEBUG ? 2U : 1U); i++) {
        if (!text_equal(map_path(kinds[i], directory), name) || prefixes_differ_inside(kinds[i], directory))
            return false;
        if (map_find(kinds[i], span_of(name)))
            return false;
    }
    return true;
}

static bool find_mapped(const struct call *call, const struct argument *input, struct mapped *mapped)
{
    const char *directory = directory_of(input);
    const struct rule *prefix = map_find(&call->macro.all, span_of(directory));
    if (!prefix || input->meaning == MEANS_INCLUDE_FILE || !path_exists(input->value))
        return false;
    *mapped = (struct mapped){prefix->from, prefix->to, directory + strlen(prefix->from)};
    if (!text_ends(prefix->from, "/")) {
        if (*mapped->rest++ != '/')
            return false;
        mapped->directory = text_format("%s/", prefix->from);
        mapped->target = text_format("%s/", prefix->to);
    }
    if (*mapped->target && !text_ends(mapped->target, "/"))
        return false;
    const char *name = map_path(&call->macro.all, directory);
    const char *word = text_format("%s%s", name, names_a_directory(input) ? "" : path_base(input->value));
    if (!*word || strchr("/-@=$", *word))
        return false;
    return maps_agree(call, directory, name);
}

static bool mentions_embedding(const char *text)
{
    if (strcasestr(text, "incbin"))
        return true;
    for (const char *at = text; (at = strcasestr(at, ".include")); at++)
        if (!isalnum((unsigned char)at[strlen(".include")]))
            return true;
    return false;
}

static bool embeds_files(const char *path)
{
    struct buffer text = {0};
    if (!watch_can_see(path) || !file_read(path, &text))
        return true;
    bool embeds = strlen(text.data) != text.size || mentions_embedding(text.data);
    pool_free(text.data);
    return embeds;
}

static bool has_relative_item(const char *list)
{
    for (; *list == '/'; list++)
        if (!(list = strchr(list, ':')))
            return false;
    return true;
}

static bool environment_allows_move(void)
{
    strings lists = strings_split(include_variables, " "), others = strings_split(forbidding_variables, " ");
    vec_each(name, &lists) {
        const char *value = getenv(*name);
        if (value && *value && has_relative_item(value))
            return false;
    }
    vec_each(name, &others)
        if (getenv(*name))
            return false;
    return true;
}

static bool means_the_same_elsewhere(const struct argument *argument)
{
    const char *value = argument->value, *equals = strchr(argument->text, '=');
    switch (argument->meaning) {
    case MEANS_INPUT:
        return (argument->language & (LANGUAGE_C | LANGUAGE_CXX)) && !embeds_files(value);
    case MEANS_INCLUDE_FILE:
        if (!path_exists(value) || path_exists(text_format("%s.gch", value)))
            return false;
        return !path_exists(text_format("%s.pch", value));
    case MEANS_DEPENDENCY_FILE: /* To gcc 7, this is a file's name. */
        return !text_equal(value, "-");
    case MEANS_TOOLCHAIN_PATH:
        return value[0] == '/';
    case MEANS_NOTHING: /* A known family, such as -m, may have a member whose value is a file. */
        if (!equals || equals[1] == '/')
            return true;
        return !(strchr(equals, '/') || path_exists(equals + 1));
    default:
        return true;
    }
}

static bool can_leave(const struct call *call)
{
    const struct cmdline *line = &call->line;
    if (!call_can(call, CAN_MOVE) || call->tool.path[0] != '/' || !environment_allows_move())
        return false;
    /* The dependency file, or its target, would be named after the -o that we add. */
    if (line->traits & TRAIT_DEPENDENCIES && line->stage == STAGE_COMPILE &&
        (!line->output || cmdline_is_stdout(line->output)))
        return false;
    /* This gcc would repeat our option for the assembler when it links. */
    if (line->traits & TRAIT_LTO && call_can(call, IS_GCC) && call->abilities.version >= 10)
        return false;
    vec_each(launcher, &call->tool.launchers)
        if (strchr(*launcher, '/') && **launcher != '/')
            return false;
    vec_each(argument, &line->arguments)
        if (!means_the_same_elsewhere(argument))
            return false;
    return !call->tool.ccache_settings.count;
}

bool move_find(const struct call *call, struct move *move)
{
    struct mapped mapped;
    /* A forced header gets an alias, and tcc would not know it again under a relative name. */
    if (call_can(call, IS_TCC) && cmdline_last(&call->line, MEANS_INCLUDE_FILE))
        return false;
    vec_each(input, &call->line.arguments) {
        if (!names_an_input(input) || !find_mapped(call, input, &mapped))
            continue;
        *move =
            (struct move){mapped.directory, is_dot(mapped.target) && path_same_file(mapped.directory, ".")};
        if (move->stays)
            return true;
    }
    const struct argument *source = cmdline_source(&call->line);
    if (!source || !find_mapped(call, source, &mapped))
        return false;
    *move = (struct move){is_dot(mapped.target) ? mapped.directory : NULL, false};
    return can_leave(call);
}

/* Makes the first component of the mapped name a link. Nothing is ever created through such a link. */
static bool link_into(const char *place, const struct mapped *mapped)
{
    const char *name = path_normal(mapped->target), *real = mapped->directory;
    if (is_dot(mapped->target)) {
        name = text_copy(mapped->rest, strcspn(mapped->rest, "/"));
        real = path_join(real, name);
    }
    real = path_physical(real);
    if (!real || !*name || strchr(name, '/') || text_among(name, ". .."))
        return false;
    const char *link = path_join(place, name);
    if (symlink(real, link) == 0)
        return true;
    return path_same_file(link, real);
}

static const char *without_dot(const char *name)
{
    if (text_after(name, "./"))
        return name + 2;
    return name;
}

/* A name that the compiler prints must lead back to one spelling. Dependency files drop the ./ from ours. */
static bool is_ambiguous(const struct spelling *spelling, struct relative_name new)
{
    bool has_dependencies = spelling->call->line.traits & TRAIT_DEPENDENCIES;
    vec_each(old, &spelling->relative_names) {
        const char *a = without_dot(old->name), *b = without_dot(new.name);
        bool both_ours_or_theirs = (old->name == old->original) == (new.name == new.original);
        bool look_alike = has_dependencies || (a == old->name) == (b == new.name);
        if (!both_ours_or_theirs && look_alike && (text_after(a, b) || text_after(b, a)))
            return true;
    }
    return false;
}

static bool is_reachable(const struct spelling *spelling, const struct move *move,
                         const struct mapped *mapped)
{
    if (!move->root)
        return link_into(spelling->directory, mapped);
    return is_dot(mapped->target) && path_same_file(mapped->directory, move->root);
}

static bool respell(struct spelling *spelling, const struct move *move, struct argument *input)
{
    const struct call *call = spelling->call;
    const char *directory = directory_of(input);
    struct relative_name name = {directory, directory};
    struct mapped mapped;
    bool is_kept = move->stays && input->value[0] != '/' && !call_maps(call, input->value);
    if (is_kept && input->meaning == MEANS_INCLUDE_FILE)
        name.name = name.original = text_format("./%s", directory);
    bool is_exact = !is_kept && find_mapped(call, input, &mapped) && is_reachable(spelling, move, &mapped);
    if (is_exact)
        name.name = map_path(&call->macro.all, directory);
    if (!(is_kept || is_exact) || is_ambiguous(spelling, name))
        return spelling_alias_input(spelling, input, true);
    vec_push(&spelling->relative_names, name);
    if (is_exact && is_source(input))
        input->replacement = text_format("%s%s", name.name, path_base(input->value));
    else if (is_exact)
        input->replacement = text_copy(name.name, strlen(name.name) - !text_ends(input->value, "/"));
    return true;
}

static void make_variables_absolute(const char *here, strings *environment)
{
    strings names = strings_split(machine_variables, " ");
    vec_each(name, &names) {
        const char *rest = getenv(*name);
        strings items = {0};
        if (!rest || !*rest || !has_relative_item(rest))
            continue;
        do {
            size_t length = strcspn(rest, ":");
            vec_push(&items, path_join(here, text_copy(rest, length)));
            rest += length;
        } while (*rest++);
        vec_push(environment, text_format("%s=%s", *name, strings_join(&items, ":")));
    }
}

bool move_respell(struct spelling *spelling, struct cmdline *line, strings *environment)
{
    struct move move;
    if (!move_find(spelling->call, &move))
        return fail("the sources changed while the compile was planned");
    if (!move.stays) {
        if (!(spelling->directory = move.root ? move.root : spelling_place(spelling)))
            return false;
        line->copies_responses = true;
        make_variables_absolute(spelling->call->roots.working_directory, environment);
    }
    /* The sources have the first claim on a name. */
    vec_each(input, &line->arguments)
        if (is_source(input) && !respell(spelling, &move, input))
            return false;
    vec_each(input, &line->arguments)
        if (names_an_input(input) && !is_source(input) && !respell(spelling, &move, input))
            return false;
    return true;
}

/* gas lists the files that it reads. clang lists the headers, in which the directives must then stand. tcc's
 * assembler reads no files. */
int move_list_reads(const struct call *call, strings *words, strings *environment)
{
    int list = file_in_memory(span_of(""));
    if (call_can(call, IS_GCC))
        vec_push(words, text_format("-Wa,--MD,%s", file_descriptor_name(list)));
    if (call_can(call, IS_CLANG)) {
        vec_push(environment, "CC_PRINT_HEADERS=1");
        vec_push(environment, text_format("CC_PRINT_HEADERS_FILE=%s", file_descriptor_name(list)));
    }
    return list;
}

static bool gas_read_a_file(const struct call *call, const char *rule)
{
    const char *source = cmdline_source(&call->line)->value, *colon = strstr(rule, ": ");
    const char *own = alias_escape(path_base(source), ESCAPE_MAKE);
    const char *rest = span_replace(span_of(colon ? colon + 1 : ""), "\\\n", " ").data;
    strings words = strings_split(span_replace(span_of(rest), text_format(" %s", own), " ").data, " \n");
    vec_each(word, &words)
        if (**word != '/')
            return true;
    return false;
}

bool move_was_noticed(const struct spelling *spelling, int list, int status, struct span messages)
{
    const struct call *call = spelling->call;
    struct buffer text = {0};
    if (!file_read_back(list, &text))
        return true;
    /* After an error of the compiler proper, gas has not run. */
    if (call_can(call, IS_GCC)) {
        if (status)
            return !span_find(messages, "error: ");
        return gas_read_a_file(call, text.data);
    }
    strings files = strings_split(text.data, "\n");
    vec_each(argument, &call->line.arguments)
        if (argument->meaning == MEANS_DEFINE && mentions_embedding(argument->value))
            return true;
    vec_each(file, &files)
        if (embeds_files(path_join(spelling->directory, *file)))
            return true;
    return false;
}
