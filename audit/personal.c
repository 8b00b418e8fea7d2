#include "audit/personal.h"

#include "common/base/encoding.h"
#include "common/os/path.h"

#include <ctype.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

/* These are words of any program, and tell of the builder only in USER@HOST or as an owner. */
static const char common_words[] = "root user users admin build builder builds runner test tester nobody "
                                   "guest default docker ubuntu debian fedora "
                                   "alpine linux jenkins worker agent dev developer app node git www daemon "
                                   "home host localhost server local "
                                   "buildd mockbuild sandbox container vagrant code main master work data";

enum { SHORTEST_NAME = 3, SHORTEST_ANYWHERE = 6 };

static const char *literal(const char *text)
{
    struct buffer out = {0};
    for (; *text; text++)
        buffer_format(&out, isalnum((unsigned char)*text) ? "%c" : "\\x%02x", (unsigned char)*text);
    return buffer_string(&out);
}

static bool add(struct audit_options *options, enum sought sought, const char *source, bool only_in_metadata)
{
    const struct pattern *pattern = pattern_new(source);
    vec_push(&options->personal, (struct personal_name){pattern, sought, only_in_metadata, NULL});
    return pattern;
}

/* A few letters occur by chance in any binary, so a short name must stand between bytes that end a word in
 * text. */
static const char *whole_word(const char *name)
{
    if (strlen(name) < SHORTEST_ANYWHERE)
        return text_format("(?<![^\\0\\s\"'/=:@(<,])%s(?![^\\0\\s\"'/:@)>,.])", literal(name));
    return text_format("(?<![A-Za-z0-9_])%s(?![A-Za-z0-9_])", literal(name));
}

static bool is_telling(const char *name)
{
    return strlen(name) >= SHORTEST_NAME && !text_among(name, common_words);
}

static bool add_name(struct audit_options *options, enum sought sought, const char *name)
{
    if (is_telling(name))
        return add(options, sought, whole_word(name), false);
    if (sought == SOUGHT_USER && *name && !text_equal(name, "root"))
        return add(options, sought, text_format("(?<![^\\0=])%s(?![^\\0\\n])", literal(name)), true);
    return true;
}

static bool add_wide_home(struct audit_options *options, const char *home)
{
    struct buffer wide = {0}, source = {0};
    if (!encoding_convert(span_of(home), ENCODING_UTF8, ENCODING_UTF16LE, &wide))
        return true;
    for (size_t i = 0; i < wide.size; i++)
        buffer_format(&source, "\\x%02x", (unsigned char)wide.data[i]);
    if (!add(options, SOUGHT_HOME, text_format("%s(?![A-Za-z0-9_+~@-]\\0)", source.data), false))
        return false;
    options->personal.at[options->personal.count - 1].wide_text = home;
    return true;
}

/* Programs name /root and its hidden files for their own reasons. */
static bool add_home(struct audit_options *options, const char *home)
{
    const char *end = "(?=/[A-Za-z0-9][^/\\s\\0]*/)";
    if (strchr(home + 1, '/'))
        end = "(?![A-Za-z0-9_+~@-]|\\.[A-Za-z0-9])";
    const char *start = "(?:(?<![A-Za-z0-9_.})-])|(?<=-[IL]))";
    if (strchr(home + 1, '/'))
        start = "";
    const char *narrow = span_replace(span_of(literal(home)), "\\x2f", "(?:\\\\?/|%2[Ff])").data;
    if (!add(options, SOUGHT_HOME, text_format("%s%s%s", start, narrow, end), false))
        return false;
    if (!strchr(home + 1, '/'))
        return true;
    return add_wide_home(options, home);
}

/* The name is read from the passwd file, because a static program has no name service. */
static const char *account_name(void)
{
    const char *name = NULL;
    FILE *accounts = fopen("/etc/passwd", "re");
    if (!accounts)
        return NULL;
    for (const struct passwd *account; !name && (account = fgetpwent(accounts));)
        if (account->pw_uid == getuid())
            name = text_format("%s", account->pw_name);
    fclose(accounts);
    return name;
}

bool personal_add_names(struct audit_options *options)
{
    const char *home = getenv("HOME"), *const spellings[] = {getenv("USER"), getenv("LOGNAME"),
                                                             account_name()};
    char host[HOST_NAME_MAX + 1] = "";
    strings users = {0};
    gethostname(host, sizeof host - 1);
    host[strcspn(host, ".")] = '\0';
    if (home && home[0] == '/' && path_normal(home)[1] && !add_home(options, path_normal(home)))
        return false;
    for (size_t i = 0; i < COUNT(spellings); i++)
        if (spellings[i] && *spellings[i])
            strings_add_once(&users, spellings[i]);
    vec_each(user, &users) {
        if (!add_name(options, SOUGHT_USER, *user))
            return false;
        bool needs_pair = !is_telling(*user) && !is_telling(host) && !text_equal(host, "localhost");
        if (needs_pair && !add(options, SOUGHT_USER, whole_word(text_format("%s@%s", *user, host)), false))
            return false;
    }
    return add_name(options, SOUGHT_HOST, host);
}
