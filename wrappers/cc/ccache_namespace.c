#include "wrappers/cc/ccache_namespace.h"

#include "common/os/file.h"
#include "common/os/path.h"

/* Every place where some version of ccache looks for its settings. */
static strings settings_files(const char *ccache)
{
    static const char *const places[][2] = {
        {"CCACHE_CONFIGPATH", ""},       {"CCACHE_CONFIGPATH2", ""},
        {"CCACHE_DIR", "ccache.conf"},   {"XDG_CONFIG_HOME", "ccache/ccache.conf"},
        {"HOME", ".ccache/ccache.conf"}, {"HOME", ".config/ccache/ccache.conf"}};
    strings files = strings_split("/etc/ccache.conf /usr/local/etc/ccache.conf", " ");
    for (size_t i = 0; i < COUNT(places); i++)
        if (getenv(places[i][0]))
            vec_push(&files, path_join(getenv(places[i][0]), places[i][1]));
    strings programs;
    if (strchr(ccache, '/'))
        programs = (strings){&ccache, 1, 1};
    else
        programs = process_search(ccache);
    vec_each(program, &programs)
        vec_push(&files, path_join(path_directory(*program), "../etc/ccache.conf"));
    for (const char *at = path_physical("."); at && at[1]; at = path_directory(at))
        vec_push(&files, path_join(at, "ccache.conf"));
    return files;
}

/* The system's file can move the cache, and with it the user's file. */
static bool may_set_namespace(const char *file)
{
    struct buffer text = {0};
    if (!file_read(file, &text))
        return false;
    if (strstr(text.data, "namespace"))
        return true;
    return strstr(file, "etc/ccache.conf") && strstr(text.data, "cache_dir");
}

/* Asking ccache costs as much as a hit, so it is asked only if a file may have the answer. */
const char *ccache_namespace(const struct tool *tool)
{
    if (getenv("CCACHE_NAMESPACE"))
        return getenv("CCACHE_NAMESPACE");
    const char *ccache = "ccache";
    vec_each(launcher, &tool->launchers)
        if (text_equal(path_base(*launcher), "ccache"))
            ccache = *launcher;
    struct command command = {0};
    vec_push(&command.words, ccache);
    strings files = settings_files(ccache);
    bool may_have_one = false;
    vec_each(file, &files)
        may_have_one |= may_set_namespace(*file);
    struct buffer said = {0};
    int status;
    strings_add_words(&command.words, "--get-config namespace");
    if (!may_have_one || !process_gather(&command, &said, &status))
        return "";
    return text_copy(buffer_string(&said), strcspn(buffer_string(&said), "\n"));
}
