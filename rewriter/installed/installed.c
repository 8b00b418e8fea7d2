#include "rewriter/installed/installed.h"

#include "common/base/error.h"
#include "common/os/path.h"
#include "common/project/link_directory.h"
#include "formats/archive/gzip.h"
#include "formats/pyc.h"
#include "rewriter/installed/references.h"
#include "rewriter/installed/text.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_GZIPPED_TEXT = 256 << 20 };

static void set_contents(struct batch_file *file, struct span contents)
{
    file->changed = !span_equal(contents, file->bytes);
    vec_push(&file->contents, contents);
}

static struct span edit_text(struct batch_file *file, const char *name, struct span text,
                             const struct rewrite_options *options)
{
    return installed_edit_text(name, text, options, &file->notes);
}

static bool rewrite_plain_text(struct batch_file *file, const struct rewrite_options *options)
{
    set_contents(file, edit_text(file, file->path, file->bytes, options));
    return true;
}

static bool is_gzip(struct span bytes)
{
    return span_starts(bytes, "\x1f\x8b");
}

static bool rewrite_gzipped_text(struct batch_file *file, const struct rewrite_options *options)
{
    struct gzip gzip;
    struct buffer out = {0};
    if (!gzip_open(&gzip, file->bytes, LARGEST_GZIPPED_TEXT, installed_is_text))
        return true;
    if (!installed_is_text(buffer_span(&gzip.contents)))
        return true;
    struct span text = edit_text(file, file->path, buffer_span(&gzip.contents), options);
    if (span_equal(text, buffer_span(&gzip.contents)))
        return true;
    if (!gzip_write(&gzip, text, &out))
        return false;
    set_contents(file, buffer_span(&out));
    return true;
}

static const char *map_source(const void *rules, const char *name)
{
    return map_path(rules, name);
}

static bool rewrite_python(struct batch_file *file, const struct rewrite_options *options)
{
    struct buffer out = {0};
    if (!map_may_occur(&options->rules, file->bytes))
        return true;
    if (!pyc_rename_sources(file->bytes, map_source, &options->rules, &out))
        return false;
    set_contents(file, buffer_span(&out));
    return true;
}

static bool rewrite_thin_archive(struct batch_file *file, const struct rewrite_options *options)
{
    bool done = references_edit_thin_archive(file->path, file->bytes, options, &file->contents);
    file->changed = file->contents.count > 0;
    return done;
}

static const struct {
    bool (*is)(struct span bytes);
    bool (*rewrite)(struct batch_file *file, const struct rewrite_options *options);
} handlers[] = {
    {ar_is_thin, rewrite_thin_archive},
    {pyc_is, rewrite_python},
    {is_gzip, rewrite_gzipped_text},
    {installed_is_text, rewrite_plain_text},
};

bool installed_rewrite(struct batch_file *file, const struct rewrite_options *options)
{
    for (size_t i = 0; i < COUNT(handlers); i++) {
        if (!handlers[i].is(file->bytes))
            continue;
        if (!handlers[i].rewrite(file, options))
            return fail_in("%s", file->path);
        break;
    }
    return true;
}

static bool replace_link(const char *path, const char *target, const struct rewrite_options *options)
{
    struct stat old;
    if (lstat(path, &old) != 0)
        return fail_errno("%s", path);
    if (replace_escapes_fakeroot())
        return fail("%s: a static rbpath cannot replace a link under fakeroot; rewrite outside it", path);
    if (!replace_symlink(path, target))
        return false;
    if (lchown(path, old.st_uid, old.st_gid) != 0)
        return fail_errno("%s: cannot keep the owner", path);
    if (options->keep_times &&
        utimensat(AT_FDCWD, path, (struct timespec[]){old.st_atim, old.st_mtim}, AT_SYMLINK_NOFOLLOW) != 0)
        return fail_errno("%s: cannot keep the times", path);
    return true;
}

bool installed_rewrite_link(const char *path, const struct rewrite_options *options, struct report *report)
{
    char old[PATH_MAX] = "";
    const char *name = text_printable(path);
    if (!options->text)
        return true;
    if (readlink(path, old, sizeof old - 1) < 0) {
        error_set_errno("%s", path);
        report_error(report);
        return false;
    }
    const char *new = references_link_target(path, link_directory_undo(old), &options->rules);
    if (text_equal(new, old))
        return true;
    if (options->check) {
        buffer_format(&report->results, "%s: would lead to %s\n", name, text_printable(new));
        report_raise(report, OUTCOME_FINDINGS);
        return false;
    }
    if (!replace_link(path, new, options)) {
        report_error(report);
        return false;
    }
    if (!options->quiet)
        buffer_format(&report->results, "%s: rewritten\n", name);
    return true;
}
