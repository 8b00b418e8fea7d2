#include "run/verdict.h"

/* A heading is its two halves around the count of its events, which follow on lines of their own; or without
 * a noun, around the events themselves. */
static const struct finding_kind {
    enum event_kind kind;
    enum verdict weight;
    const char *before, *noun, *after, *cure;
} kinds[] = {
    {EVENT_SHORTFALL, VERDICT_LEAKS, "", "call", " could not be made to repeat:", NULL},
    {EVENT_ENDED, VERDICT_CLEAN,
     "ended what the build left running, since no server may keep this tree at the pinned place: ", NULL, "",
     NULL},
    {EVENT_CUT_SHORT, VERDICT_FAILED, "a program that was ended was still writing ", NULL, "",
     "cure: have the build wait for its background jobs"},
    {EVENT_UNREACHED, VERDICT_FAILED, "the pins did not reach ", NULL, "",
     "cure: run that step outside the pinned build"},
    {EVENT_DEBUGGER, VERDICT_FAILED, "", NULL,
     " took a program away from the supervisor; that program was not pinned, and calls such as a listing "
     "failed in it",
     NULL},
    {EVENT_WAITED, VERDICT_FAILED, "a loop in ", NULL,
     " waited for date to advance, so its clock ran on from the epoch",
     "cure: wait with sleep alone, or leave the clock out with --pin -clock"},
    {EVENT_FILE_DATE, VERDICT_FAILED,
     "'date -r' gave the true date in seconds, so that no edit is missed, of ", NULL, "",
     "cure: build in a clean copy, with --pin source"},
    {EVENT_UNPINNED_ARCHIVE, VERDICT_FAILED, "", "archive", " not pinned:", NULL},
    {EVENT_LOST_MODES, VERDICT_CLEAN,
     "the pinned user is not root, so tar dropped the setuid, setgid and sticky bits in ", NULL, "",
     "cure: unpack with tar -p or under fakeroot, or add --pin -user"},
    {EVENT_TOOL_IN_TREE, VERDICT_LEAKS,
     "a program in the tree may be one that the build is testing, so these ran without pins: ", NULL, "",
     "cure: if one helps to make the release, keep it outside the tree"},
    {EVENT_UNFETCHED, VERDICT_FAILED, "the build read git-lfs's pointer in place of ", NULL, "",
     "cure: git lfs pull"},
    {EVENT_LEFT_OUT, VERDICT_CLEAN, "the build looked for ", "file", " that the clean copy lacks:",
     "if the release needs one, commit it, or a file in it, or list it under 'input' in .rbcc.conf"},
    {EVENT_ABOVE_TREE, VERDICT_CLEAN, "the build looked for ", "file",
     " above the tree, which it cannot see from the clean copy:",
     "if the release needs one, move it into the tree"},
    {EVENT_OLD_PRODUCT, VERDICT_CLEAN, "the build used ", "old product",
     " that lay in the tree:", "unless that is source, remove it, or no clean build will match"},
    {EVENT_REACHED_CHECKOUT, VERDICT_FAILED, "the build went past its clean copy, to ", "file",
     " of the real tree:", "cure: name the tree's files relatively"},
    {EVENT_NO_ROOT, VERDICT_LEAKS,
     "nothing was mapped or checked, because /, $HOME and /tmp are never guessed as a root; build in a "
     "directory of its own, or name the root with --root",
     NULL, "", NULL},
    {EVENT_NO_ARTIFACT, VERDICT_FAILED, "the artifact '", NULL, "' matches no file", NULL},
    {EVENT_HOLDS_ROOT, VERDICT_LEAKS, "the build directory is in ", "file", ":", NULL},
    {EVENT_HOLDS_LINK, VERDICT_LEAKS, "the path of a wrapper's link is in ", "file", ":", NULL},
    {EVENT_UNREADABLE, VERDICT_LEAKS, "the search for the build directory could not read ", "file", ":",
     "'rbpath audit FILE' says why"},
};

enum verdict verdict_of(const struct events *events, const struct pins *pins)
{
    enum verdict verdict = VERDICT_CLEAN;
    if (pins_have(pins, ASPECT_PATH) &&
        (events->of[EVENT_HOLDS_ROOT].count || events->of[EVENT_HOLDS_LINK].count))
        return VERDICT_FAILED;
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (events->of[kinds[i].kind].count && kinds[i].weight > verdict)
            verdict = kinds[i].weight;
    return verdict;
}

static const char *cure_for(const struct finding_kind *row, const struct pins *pins, bool has_artifacts)
{
    bool is_fixed = pins_have(pins, ASPECT_PATH);
    aspect_set supervised = pins->set & aspects_that_need(NEEDS_SUPERVISOR);
    if (row->kind == EVENT_DEBUGGER && supervised && !pins->notes_files)
        return text_format("cure: run that step outside the pinned build, or with %s",
                           pins_option_without(pins, supervised));
    if (row->kind == EVENT_DEBUGGER)
        return "cure: run that step outside the pinned build";
    if (row->kind == EVENT_HOLDS_LINK)
        return is_fixed
                   ? "cure: build from clean with RBCC_DISABLE=1, which keeps the pins and drops the wrappers"
                   : "cure: build from clean under 'RBCC_DISABLE=1 rbpath run --pin path'";
    if (row->kind != EVENT_HOLDS_ROOT)
        return row->cure;
    if (is_fixed)
        return "cure: remove what an earlier build left, keep the build directory inside the tree, and name "
               "the tree's "
               "files relatively; 'rbpath audit FILE' shows the place";
    return has_artifacts ? "cure: build from clean under 'rbpath run --pin path'"
                         : "cure: build from clean under 'rbpath run --pin path', or name only what you ship "
                           "with --artifact";
}

static void describe(const struct finding_kind *row, const strings *all, struct buffer *out)
{
    enum { MOST_SHOWN = 5 };
    strings shown = {0};
    for (size_t i = 0; i < all->count && i < MOST_SHOWN; i++)
        vec_push(&shown, text_printable(all->at[i]));
    if (all->count > MOST_SHOWN)
        vec_push(&shown, text_format("and %zu more", all->count - MOST_SHOWN));
    if (row->noun)
        buffer_format(out, "rbpath: %s%s%s\n  %s\n", row->before, text_counted(all->count, row->noun),
                      row->after, strings_join(&shown, "\n  "));
    else
        buffer_format(out, "rbpath: %s%s%s\n", row->before, strings_join(&shown, ", "), row->after);
}

const char *verdict_text(const struct events *events, const struct pins *pins, bool has_artifacts)
{
    struct buffer out = {0};
    for (const struct finding_kind *row = kinds; row < kinds + COUNT(kinds); row++) {
        if (!events->of[row->kind].count)
            continue;
        describe(row, &events->of[row->kind], &out);
        if (cure_for(row, pins, has_artifacts))
            buffer_format(&out, "rbpath: %s\n", cure_for(row, pins, has_artifacts));
    }
    return buffer_string(&out);
}
