#include "common/project/epoch.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "common/project/checkout.h"
#include "common/project/evidence.h"

#include <stdio.h>
#include <time.h>

/* 1980-02-01, which zip and jar accept in every time zone; and the end of tar's eleven octal digits. */
static const int64_t fallback = 318211200, latest = 077777777777;

static bool from_variable(const char *value, struct epoch *epoch)
{
    *epoch = (struct epoch){strtoll(value, NULL, 10), .origin = EPOCH_VARIABLE};
    if (value[strspn(value, "0123456789")] || epoch->seconds > latest)
        return fail(EPOCH_VARIABLE ": '%s' is not a number of seconds", value);
    return true;
}

/* An entry ends with a line such as " -- Name <address>  Tue, 14 Nov 2023 22:13:20 +0000". */
static bool from_changelog(const char *path, struct epoch *epoch)
{
    enum { LONGEST_ENTRY = 1 << 20 };
    const char *trailer = strstr(file_head(path, LONGEST_ENTRY).data, "\n -- ");
    if (!trailer)
        return fail("%s has no line that ends an entry; mend it, or set " EPOCH_VARIABLE, path);
    const char *line = text_copy(trailer + 1, strcspn(trailer + 1, "\r\n"));
    const char *date = text_or(strrchr(line, '>'), "");
    struct tm parts = {0};
    if (!strptime(date + strcspn(date, "0123456789"), "%d %b %Y %H:%M:%S %z", &parts))
        return fail("%s: the first entry's date cannot be read; mend it, or set " EPOCH_VARIABLE, path);
    long offset = parts.tm_gmtoff;
    *epoch = (struct epoch){timegm(&parts) - offset, .origin = "debian/changelog"};
    return true;
}

const char *epoch_checkout(const char *root)
{
    const char *outermost = evidence_outermost_checkout(root);
    for (const char *top = root;; top = path_directory(top)) {
        if (checkout_git_directory(top))
            return top;
        if (!path_inside(path_directory(top), outermost) || text_equal(top, "/"))
            return NULL;
    }
}

/* cat-file runs nothing that the checkout's settings name, so it is safe in another user's checkout too. */
static bool from_commit(const char *top, struct epoch *epoch)
{
    struct command command = {.words = strings_split("git", " "),
                              .environment = strings_split("LC_ALL=C", " ")};
    struct buffer said = {0};
    int status = 0;
    vec_push(&command.words, text_format("--git-dir=%s", checkout_git_directory(top)));
    strings_add_words(&command.words, "--no-replace-objects cat-file commit HEAD");
    if (!process_gather(&command, &said, &status)) {
        if (strstr(buffer_string(&said), "Not a valid object name")) /* Nothing is committed yet. */
            return true;
        return fail("cannot read the commit's date: %s; or set " EPOCH_VARIABLE, error_text());
    }
    const char *date = strstr(text_or(strstr(buffer_string(&said), "\ncommitter "), ""), "> ");
    if (!date)
        return fail("the commit has no date; set " EPOCH_VARIABLE);
    *epoch = (struct epoch){strtoll(date + 2, NULL, 10), .origin = "the commit"};
    return true;
}

/* A changelog that its project has long left behind says nothing of today's release. */
static bool from_changelog_or_commit(const char *changelog, const char *top, struct epoch *epoch)
{
    enum { STALE_AFTER = 90 * 24 * 3600 };
    struct epoch commit = {0};
    if (!from_changelog(changelog, epoch))
        return false;
    if (top && from_commit(top, &commit) && commit.seconds > epoch->seconds + STALE_AFTER)
        *epoch = (struct epoch){commit.seconds, .origin = "the commit, since debian/changelog is much older"};
    return true;
}

bool epoch_find(const char *root, struct epoch *epoch)
{
    const char *value = text_or(getenv(EPOCH_VARIABLE), "");
    *epoch = (struct epoch){fallback, "nothing else gives a date", .is_fallback = true};
    if (*value)
        return from_variable(value, epoch);
    if (channel_has(TERM_CLOCK | TERM_DATES | TERM_ARCHIVES)) {
        *epoch = (struct epoch){channel_epoch(), .origin = "the outer run"};
        return true;
    }
    if (!root)
        return true;
    const char *changelog = path_join(root, "debian/changelog"), *top = epoch_checkout(root);
    if (path_exists(changelog))
        return from_changelog_or_commit(changelog, top, epoch);
    return !top || from_commit(top, epoch);
}

void epoch_mention_fallback(const struct epoch *epoch)
{
    if (epoch->is_fallback)
        fputs("rbpath: the epoch is 1980-02-01, since there is no " EPOCH_VARIABLE
              ", debian/changelog or commit\n",
              stderr);
}
