#include "audit/member.h"

#include "common/os/path.h"

static void scan_field(struct scan *scan, const char *text, enum holder holder)
{
    if (text)
        scan_bytes(scan, span_of(text), &(struct finding){.holder = holder});
}

/* Finds a root below an archive's top folder, as in calc-1.0/home/ada/calc/x. A root of one component, such
 * as /src, is any project's folder there. */
static void scan_below_top_folder(struct scan *scan, const char *name)
{
    const char *below = strchr(name + 1, '/');
    if (!below)
        return;
    vec_each(root, &scan->options->roots) {
        if (strrchr(*root, '/') == *root || !path_inside(below, *root))
            continue;
        scan_field(scan, below, HELD_IN_MEMBER_NAME);
        return;
    }
}

/* A tree that was installed under the build directory gives names without the first slash. */
static void scan_name(struct scan *scan, const char *name)
{
    if (text_after(name, "./"))
        name++;
    if (name[0] != '/')
        name = text_format("/%s", name);
    scan_field(scan, name, HELD_IN_MEMBER_NAME);
    scan_below_top_folder(scan, name);
}

static bool is_in_a_name(const struct member_header *header, const struct finding *finding)
{
    const char *const names[] = {header->name, header->symbolic_link, header->hard_link};
    for (size_t i = 0; finding->root && i < COUNT(names); i++)
        if (names[i] && strstr(names[i], finding->path))
            return true;
    return false;
}

void member_scan_header(struct scan *scan, const struct member_header *header)
{
    struct finding metadata = {.holder = HELD_IN_METADATA};
    findings found = {0};
    scan_name(scan, header->name);
    scan_field(scan, header->hard_link, HELD_IN_MEMBER_NAME);
    scan_field(scan, header->symbolic_link, HELD_IN_LINK_TARGET);
    vec_each(attribute, &header->attributes)
        scan_bytes(scan, attribute->value, &metadata);
    if (header->stored.size)
        scan_find(scan, scan->options->search, header->stored, &metadata, &found, NULL);
    vec_each(finding, &found)
        if (!is_in_a_name(header, finding))
            scan_record(scan, finding);
}
