#include "wrappers/tool/probe.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/cache.h"
#include "wrappers/tool/alias.h"

/* Part of every key. Raise it when a probe changes. */
#define PROBE_EDITION "3"

#define PLACE "probedir"

struct trial {
    const struct tool *tool;
    const char *directory;
    const char *working_directory; /* NULL for the caller's, where the options in RBCC_CC make sense. */
    bool killed;
};

typedef bool probe_function(struct trial *trial, struct abilities *found);

static const char compiler_source[] = "#if defined __clang__\n"
                                      "#define FAMILY rbcc_clang\n"
                                      "#define MAJOR __clang_major__\n"
                                      "#elif defined __TINYC__\n"
                                      "#define FAMILY rbcc_tcc\n"
                                      "#elif defined __GNUC__\n"
                                      "#define FAMILY rbcc_gcc\n"
                                      "#define MAJOR __GNUC__\n"
                                      "#endif\n"
                                      "#ifdef REPORT\n"
                                      "FAMILY MAJOR;\n"
                                      "rbcc_file __FILE__\n"
                                      "rbcc_version __VERSION__\n"
                                      "#endif\n";

static const struct {
    const char *mark;
    enum ability ability;
} families[] = {{"rbcc_gcc ", IS_GCC}, {"rbcc_clang ", IS_CLANG}, {"rbcc_tcc ", IS_TCC}};

/* What the tool printed, or NULL if it failed. An @ in the arguments stands for the trial's directory. */
static const char *attempt(struct trial *trial, const char *arguments)
{
    struct command command = tool_bare_command(trial->tool);
    strings words = strings_split(arguments, " ");
    vec_each(word, &words)
        *word = span_replace(span_of(*word), "@", trial->directory).data;
    if (role_compiles(trial->tool->role))
        vec_push(&words, "-w");
    strings changes =
        strings_split("DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES M4 POSIXLY_CORRECT RBCC_DISABLE=1 "
                      "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH CCACHE_DISABLE=1 LC_ALL=C",
                      " ");
    strings_append(&command.words, &words);
    strings_append(&command.environment, &changes);
    command.directory = trial->working_directory;
    struct buffer output = {0};
    int status = 0;
    bool done = process_gather(&command, &output, &status);
    trial->killed |= (status & 0x7f) != 0;
    if (done)
        return buffer_string(&output);
    return NULL;
}

static bool shows(const char *output, const char *mark)
{
    return output && strstr(output, mark);
}

static bool put(const struct trial *trial, const char *name, const char *text)
{
    return file_write(path_join(trial->directory, name), span_of(text));
}

static void read_identity(const char *report, struct abilities *found)
{
    for (size_t i = 0; i < COUNT(families); i++) {
        const char *mark = strstr(report, families[i].mark);
        if (mark) {
            found->can |= families[i].ability;
            found->version = (unsigned)strtoul(mark + strlen(families[i].mark), NULL, 10);
        }
    }
    const char *version = strstr(report, "rbcc_version \"");
    if (version && (version = strchr(version, '"')))
        found->detail = text_copy(version + 1, strcspn(version + 1, "\"\n"));
}

static unsigned try_maps(struct trial *trial, const char *source)
{
    unsigned can = 0;
    const char *debug = attempt(trial, text_format("-g -S -o - -fdebug-prefix-map=@/probe=outer "
                                                   "-fdebug-prefix-map=@/" PLACE "=inner @/%s",
                                                   source));
    if (shows(debug, "\"inner"))
        can |= CAN_MAP_DEBUG | CAN_NEST_MAPS;
    if (shows(debug, "\"outer"))
        can |= CAN_MAP_DEBUG;
    const char *macros =
        attempt(trial, text_format("-E -DREPORT -fmacro-prefix-map=@/" PLACE "=./mapped @/%s", source));
    if (shows(macros, "rbcc_file \"./mapped/"))
        can |= CAN_MAP_MACROS;
    if (shows(macros, "rbcc_file \"mapped/"))
        can |= CAN_MAP_MACROS | DROPS_LEADING_DOT;
    if (can & CAN_MAP_MACROS &&
        shows(attempt(trial,
                      text_format("-S -o - -DBUILTIN -fmacro-prefix-map=@/" PLACE "=mapped @/%s", source)),
              "\"mapped/"))
        can |= CAN_MAP_BUILTIN;
    return can;
}

static bool sees_aliases(struct trial *trial, const char *source)
{
    aliases list = {0};
    const char *alias = alias_open(&list, trial->directory, "", 0);
    bool sees = alias && shows(attempt(trial, text_format("-E -DREPORT %s%s", alias, source)), "rbcc_file");
    alias_close_all(&list);
    return sees;
}

/* A script or a specs file may add relative paths. -v shows them, and elsewhere a relative file is missing.
 */
static bool can_move(struct trial *trial, const char *source)
{
    static const char *const leads[] = {"ignoring nonexistent directory \"",
                                        "ignoring duplicate directory \"", " "};
    trial->working_directory = trial->directory;
    const char *said = attempt(trial, text_format("-v -E @/%s", source));
    trial->working_directory = NULL;
    strings lines = strings_split(text_or(said, ""), "\n");
    bool in_list = false;
    vec_each(line, &lines) {
        if (text_ends(*line, "search starts here:") || text_equal(*line, "End of search list."))
            in_list = **line == '#';
        for (size_t i = 0; i < COUNT(leads) - !in_list; i++) {
            const char *directory = text_after(*line, leads[i]);
            if (directory && *directory != '/')
                return false;
        }
    }
    return said;
}

static bool probe_source(struct trial *trial, struct abilities *found, const char *source, const char *body)
{
    if (!put(trial, source, text_format("%s%s", compiler_source, body)))
        return false;
    const char *report = attempt(trial, text_format("-E -DREPORT @/%s", source));
    if (!report)
        return false;
    read_identity(report, found);
    found->can |= try_maps(trial, source);
    if (sees_aliases(trial, source))
        found->can |= CAN_SEE_ALIASES;
    if (!(found->can & CAN_MAP_MACROS) && can_move(trial, source))
        found->can |= CAN_MOVE;
    return true;
}

static bool probe_c(struct trial *trial, struct abilities *found)
{
    return probe_source(trial, found, PLACE "/p.c",
                        "#ifdef BUILTIN\nconst char *g(void) { return __builtin_FILE(); }\n#endif\n"
                        "int f(void);\nint f(void) { return 0; }\n");
}

static bool probe_fortran(struct trial *trial, struct abilities *found)
{
    return probe_source(trial, found, PLACE "/p.F90", "end\n");
}

/* bison prints "running: M4 ARGUMENTS" unquoted, and M4 may hold spaces. */
static const char *m4_in_trace(const char *trace)
{
    const char *start = strstr(trace, "running: ");
    for (const char *end = start ? (start += strlen("running: ")) : NULL; end && (end = strchr(end, ' '));
         end++) {
        const char *m4 = text_copy(start, (size_t)(end - start));
        if (!strchr(m4, '/') || process_is_executable(m4))
            return m4;
    }
    return "m4";
}

static bool probe_generator(struct trial *trial, struct abilities *found)
{
    trial->working_directory = trial->directory;
    const char *version = attempt(trial, "-V");
    if (!version || !strcasestr(version, "bison"))
        return version != NULL;
    found->can = IS_BISON;
    found->detail = "m4";
    const char *grammar = "%skeleton \"lalr1.cc\"\n%defines\n%locations\n%code requires {}\n%%\na: 'a' {};\n";
    const char *trace = NULL;
    if (put(trial, PLACE "/p.yy", grammar))
        trace = attempt(trial, "--trace=tools -o p.cc " PLACE "/p.yy");
    if (!trace)
        return false;
    found->detail = m4_in_trace(trace);

    struct buffer all = {0};
    strings outputs = strings_split("p.cc p.hh location.hh", " ");
    bool mapped = attempt(trial, "--file-prefix-map=" PLACE "/=mapped/ -o " PLACE "/p.cc " PLACE "/p.yy");
    vec_each(output, &outputs) {
        mapped = mapped && file_read(text_format("%s/" PLACE "/%s", trial->directory, *output), &all);
    }
    if (mapped && !strcasestr(buffer_string(&all), PLACE))
        found->can |= CAN_MAP_FILES;
    return true;
}

static struct abilities probe(const struct tool *tool, const char *name, probe_function *function)
{
    struct abilities found = {.detail = ""};
    const char *key = text_format(PROBE_EDITION " %s %s", name, tool_identity(tool)), *known = cache_get(key);
    if (known) {
        char *rest;
        found.known = true;
        found.can = (unsigned)strtoul(known, &rest, 10);
        found.version = (unsigned)strtoul(rest, &rest, 10);
        found.detail = rest + (*rest == ' ');
        return found;
    }
    process_defer_signals();
    struct trial trial = {.tool = tool, .directory = file_temporary_directory()};
    if (trial.directory && file_make_directories(path_join(trial.directory, PLACE)))
        found.known = function(&trial, &found) && !trial.killed;
    if (found.known)
        cache_put(key, text_format("%u %u %s", found.can, found.version, found.detail));
    else
        found = (struct abilities){.failure = text_format("%s", error_text()), .detail = ""};
    if (trial.directory)
        file_remove_tree(trial.directory);
    return found;
}

struct abilities probe_compiler(const struct tool *tool, bool fortran)
{
    if (fortran)
        return probe(tool, "fortran", probe_fortran);
    return probe(tool, "c", probe_c);
}

struct abilities probe_yacc(const struct tool *tool)
{
    return probe(tool, "yacc", probe_generator);
}
