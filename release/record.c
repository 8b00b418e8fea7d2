#include "release/record.h"

#include "common/base/checksum.h"
#include "common/base/error.h"
#include "common/base/version.h"
#include "common/os/path.h"
#include "common/project/checkout.h"
#include "release/published.h"
#include "release/tools/tools.h"
#include "run/artifacts.h"

#include <sys/statfs.h>

void record_begin(struct release *release, const struct run *run)
{
    const char *own_epoch = text_or(getenv(EPOCH_VARIABLE), "");
    *release = (struct release){
        RELEASE_VERSION,
        .command = published_command(&run->original, &run->request->command),
        .directory = text_or(run->here, "."),
        .variables = published_variables(&run->original),
        .pins = run->pins.set,
        .place = run->pins.place,
        .epoch = run->pins.set & aspects_that_need(NEEDS_EPOCH) ? run->pins.epoch.seconds : -1,
        .rbcc_version = RBCC_VERSION};
    if (*own_epoch && !pins_have(&run->pins, ASPECT_CLOCK) && !run->request->rebuilds)
        vec_push(&release->variables, text_format(EPOCH_VARIABLE "=%s", own_epoch));
}

/* The sizes of directories, and what du counts, depend on it. */
static const char *file_system_of(const char *directory)
{
    static const struct {
        uint32_t magic;
        const char *name;
    } kinds[] = {{0xef53, "ext4"},          {0x58465342, "xfs"}, {0x9123683e, "btrfs"}, {0x01021994, "tmpfs"},
                 {0x794c7630, "overlayfs"}, {0x2fc12fc1, "zfs"}, {0xf2f52010, "f2fs"},  {0x6969, "nfs"},
                 {0x65735546, "fuse"},      {0x01021997, "9p"}};
    struct statfs system = {0};
    statfs(directory, &system);
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (kinds[i].magic == (uint32_t)system.f_type)
            return kinds[i].name;
    return text_format("0x%x", (uint32_t)system.f_type);
}

static bool add_hashed(release_files *files, const char *root, const char *name)
{
    vec_push(files,
             (struct release_file){name, .sha256 = checksum_of_file(CHECKSUM_SHA256, path_join(root, name))});
    return files->at[files->count - 1].sha256;
}

static void record_checkout(struct release *release, const struct run *run)
{
    const struct clean_copy *copy = &run->copy;
    struct repository checkout = {copy->commit ? copy->original : epoch_checkout(run->original.source),
                                  false};
    struct buffer changes = {0};
    if (!checkout.top || !(release->commit = git_ask(checkout, "rev-parse --verify -q HEAD", NULL)))
        return;
    release->address = git_address(checkout);
    release->tags = git_nearest_tags(checkout);
    release->edits = copy->written.edits;
    release->unfetched = copy->written.absent;
    release->is_clean =
        copy->commit ? !release->edits.count
                     : git_run_in(checkout, "status --porcelain -uno", NULL, &changes) && !changes.size;
}

bool record_source(struct release *release, const struct run *run)
{
    release->file_system = file_system_of(run->roots.source);
    vec_each(name, &run->order.directories)
        if (!text_equal(*name, run->here))
            vec_push(&release->empty_directories, *name);
    record_checkout(release, run);
    vec_each(name, &run->copy.inputs) {
        if (text_after(*name, "../"))
            return fail("the input %s lies outside the root, where no one could check it", *name);
        if (!path_is_directory(path_join(run->roots.source, *name)) &&
            !add_hashed(&release->inputs, run->roots.source, *name))
            return false;
    }
    return true;
}

bool record_tools(struct release *release, const struct run *run, const struct toolset *known,
                  strings *others)
{
    const char *search_path;
    if (!tools_gather(run, known, &release->tools, &search_path, others))
        return false;
    vec_push(&release->variables, text_format("PATH=%s", search_path));
    return true;
}

static bool add_artifact(struct release *release, const struct run *run, const char *path)
{
    const char *root = run->roots.source, *top = epoch_checkout(root);
    const char *name = path_inside(path, root), *physical = path_physical(path);
    /* It is a link, and the files that it leads to count by themselves. */
    if (physical && path_is_directory(physical))
        return true;
    if (!name || !physical || !path_inside(physical, root))
        return fail("the artifact %s lies outside the root, where no one could check it; have the build put "
                    "it inside",
                    path_relative(path, root));
    if (artifacts_is_new(run, physical))
        return add_hashed(&release->artifacts, root, name);
    /* It is source, which the commit vouches for. */
    if (run->copy.commit || (top && checkout_tracking(top, physical) == TRACKS_IT))
        return true;
    return fail("the command did not make %s, so no record can say how it was made; build from clean", name);
}

bool record_artifacts(struct release *release, const struct run *run)
{
    vec_each(artifact, &run->artifacts)
        if (!strings_contain(&run->request->outputs, *artifact) && !add_artifact(release, run, *artifact))
            return false;
    return release->artifacts.count ||
           fail("the command made none of the artifacts, so there is nothing to record");
}
