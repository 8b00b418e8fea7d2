#include "release/published.h"

#include "common/os/path.h"
#include "common/os/process.h"
#include "common/project/link_directory.h"
#include "machine/values.h"
#include "release/release.h"

#include <ctype.h>
#include <fnmatch.h>
#include <unistd.h>

#define WITHHELD "(withheld)"

/* The only variables that are recorded: those that choose a tool, or that compilers, make and the packers
 * read. */
static const char recorded_variables[] =
    "AR ARCH AS ASFLAGS " MAP_VARIABLE
    " BZIP2 CARGO_BUILD_TARGET CARGO_ENCODED_RUSTFLAGS CARGO_HOME CARGO_NET_OFFLINE CC CFLAGS "
    "CGO_CFLAGS CGO_ENABLED CGO_LDFLAGS CMAKE_BUILD_TYPE CMAKE_GENERATOR CMAKE_PREFIX_PATH "
    "CMAKE_TOOLCHAIN_FILE "
    "COMPILER_PATH CONDA_BUILD_SYSROOT CONFIG_SHELL CONFIG_SITE CPATH CPLUS_INCLUDE_PATH CPP CPPFLAGS "
    "CROSS_COMPILE CXX "
    "CXXFLAGS C_INCLUDE_PATH DEB_BUILD_OPTIONS DEB_BUILD_PROFILES FC FFLAGS GCC_EXEC_PREFIX GNUMAKEFLAGS "
    "GO111MODULE GOAMD64 "
    "GOARCH GOARM GOFLAGS GOMODCACHE GOOS GOPATH GOROOT GOTOOLCHAIN GZIP JAVA_HOME LD LDFLAGS LDLIBS "
    "LD_LIBRARY_PATH "
    "LD_RUN_PATH LEX LIBRARY_PATH LIBS M4 MAKEFLAGS NM OBJCOPY PERL5LIB PKG_CONFIG PKG_CONFIG_LIBDIR "
    "PKG_CONFIG_PATH "
    "PKG_CONFIG_SYSROOT_DIR PYTHONPATH RANLIB RBCC_CC RBCC_CXX RBCC_DEFINES RBCC_DISABLE RBCC_EXCLUDE "
    "RBCC_MAP "
    "RBCC_POSTLINK RBCC_PROFILE RBCC_SORT RUSTC RUSTFLAGS RUSTUP_HOME RUSTUP_TOOLCHAIN STRIP TAR_OPTIONS "
    "XZ_DEFAULTS "
    "XZ_OPT YACC ZIPOPT ZSTD_CLEVEL";
static const char *const secret_names[] = {"*token",      "*secret",     "*password",    "*passwd",
                                           "*passphrase", "*key",        "*credentials", "*_auth",
                                           "*_pass",      "*token[_-]*", "*secret[_-]*", "*password[_-]*"};

static bool names_secret(const char *name)
{
    if (text_after(name, "--enable-") || text_after(name, "--disable-") || text_after(name, "--without-"))
        return false;
    for (size_t i = 0; i < COUNT(secret_names); i++)
        if (fnmatch(secret_names[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* The word may be a whole script, whose quotes are not parsed, so all that follows a secret's name is
 * withheld. */
static const char *cut_at_secret(const char *text)
{
    for (const char *name = text, *end; *name; name = end + (*end != '\0')) {
        for (end = name; isalnum((unsigned char)*end) || *end == '_' || *end == '-';)
            end++;
        bool has_value = *end == '=' || (*end == ' ' && text_after(name, "--"));
        if (has_value && names_secret(text_copy(name, (size_t)(end - name))))
            return text_format("%.*s" WITHHELD, (int)(end + 1 - text), text);
    }
    return text;
}

static const char *without_passwords_in_urls(const char *text)
{
    for (const char *user = text; (user = strstr(user, "://"));) {
        user += strlen("://");
        const char *colon = user + strcspn(user, ":@/ "), *host = user + strcspn(user, "@/ ");
        bool is_web = text_ends(text_copy(text, (size_t)(user - text)), "https://");
        if ((*colon == ':' || is_web) && *host == '@')
            return text_format("%.*s" WITHHELD "%s", (int)(user - text), text,
                               without_passwords_in_urls(host));
    }
    return text;
}

static const char *without_secrets(const char *text, bool follows_secret_option)
{
    enum { SHORTEST_SECRET = 12 }; /* A shorter value may be an ordinary word of the command too. */
    strings variables = strings_of(environ);
    if (follows_secret_option)
        return WITHHELD;
    vec_each(variable, &variables) {
        const char *value = text_or(strchr(*variable, '='), "=") + 1;
        if (names_secret(text_copy(*variable, strcspn(*variable, "="))) && strlen(value) >= SHORTEST_SECRET)
            text = span_replace(span_of(text), value, WITHHELD).data;
    }
    return without_passwords_in_urls(cut_at_secret(text));
}

static map builders_directories(const struct roots *roots, const char *root_name)
{
    const char *const others[][2] = {
        {path_directory(roots->source), ".."}, {getenv("TMPDIR"), "$TMPDIR"}, {getenv("HOME"), "$HOME"}};
    map rules = {0};
    for (size_t i = 0; i < COUNT(others); i++) {
        const char *directory = path_normal(text_or(others[i][0], "."));
        bool is_shared = text_among(directory, "/ /tmp /var/tmp /usr /usr/src /opt /home");
        if (directory[0] == '/' && !is_shared)
            map_add(&rules, directory, others[i][1], NULL);
    }
    vec_each(rule, &roots->rules)
        if (rule->from[0] == '/' && path_same_file(rule->from, roots->source))
            map_add(&rules, rule->from, root_name, NULL);
    /* Tools outside the home are packed under their own names. */
    strings tools = strings_split(text_or(getenv(TOOL_DIRECTORIES_VARIABLE), ""), ",:");
    vec_each(directory, &tools)
        if (**directory == '/' && !path_inside(*directory, text_or(getenv("HOME"), "/")))
            map_add(&rules, path_normal(*directory), path_normal(*directory), NULL);
    map_add(&rules, roots->source, root_name, NULL);
    map_sort_stably(&rules);
    return rules;
}

static const char *without_builder(const map *rules, const char *text, bool follows_secret_option)
{
    return without_secrets(map_text(rules, link_directory_undo(text)), follows_secret_option);
}

strings published_command(const struct roots *roots, const strings *command)
{
    map rules = builders_directories(roots, ".");
    strings words = {0};
    vec_each(word, command) {
        bool follows_secret =
            word > command->at && word[-1][0] == '-' && !strchr(word[-1], '=') && names_secret(word[-1]);
        vec_push(&words, without_builder(&rules, *word, follows_secret));
    }
    return words;
}

/* How many jobs make may run is no part of a release, and its jobserver is this machine's. */
static const char *without_jobs(const char *flags)
{
    strings words = strings_split(flags, " "), kept = {0};
    vec_each(word, &words)
        if (!text_after(*word, "-j") && !text_after(*word, "--jobs") && !text_after(*word, "-l"))
            vec_push(&kept, *word);
    return strings_join(&kept, " ");
}

strings published_variables(const struct roots *roots)
{
    strings names = strings_split(recorded_variables, " "), variables = {0};
    map rules = builders_directories(roots, PUBLISHED_ROOT);
    vec_each(name, &names) {
        const char *value = getenv(*name);
        if (value && text_ends(*name, "MAKEFLAGS") && !*(value = without_jobs(value)))
            continue;
        if (value)
            vec_push(&variables, text_format("%s=%s", *name, without_builder(&rules, value, false)));
    }
    return variables;
}

strings published_for_root(const strings *variables, const char *root)
{
    strings usable = {0};
    vec_each(variable, variables) {
        const char *name = text_copy(*variable, strcspn(*variable, "="));
        if (strchr(*variable, '=') && (text_among(name, recorded_variables) || text_equal(name, "PATH")))
            vec_push(&usable, span_replace(span_replace(span_of(*variable), "$HOME", PINNED_HOME),
                                           PUBLISHED_ROOT, root)
                                  .data);
    }
    return usable;
}
