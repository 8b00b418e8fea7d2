#include "audit/scan.h"

#include "audit/shapes.h"
#include "common/cache.h"
#include "common/error.h"
#include "common/map.h"
#include "common/path.h"

const struct search *scan_search(const struct audit_options *options, const strings *more_roots)
{
    strings roots = {0}, common = options->guess ? shapes_directories() : (strings){0};
    strings_append(&roots, &options->roots);
    strings_append(&roots, more_roots);
    struct search *search = search_new(&roots);
    search_add_common(search, &common);
    return search;
}

void scan_prepare(struct audit_options *options)
{
    options->search = scan_search(options, &(strings){0});
    options->size_limit = options->size_limit ? options->size_limit : DEFAULT_SIZE_LIMIT;
}

void scan_start(struct scan *scan, const struct audit_options *options, const char *path)
{
    *scan =
        (struct scan){.options = options, .path = path, .budget = options->size_limit, .home = pool_open()};
}

static void add_hit(struct span bytes, const struct hit *hit, const struct finding *model, findings *found)
{
    struct finding finding = *model;
    size_t start;
    finding.text = search_excerpt(bytes, hit, &start);
    finding.path = finding.text + (hit->offset - start);
    finding.offset += start;
    finding.root = hit->root;
    finding.spelling = hit->spelling;
    vec_push(found, finding);
}

/* No root need be given for these: the directory is in someone's home, and is on no other machine. */
static void find_links(struct span bytes, const struct finding *model, findings *found)
{
    for (struct span rest = bytes; found->count < MOST_LISTED;) {
        const char *mark = span_find(rest, CACHE_LINKS), *start = mark;
        if (!mark)
            return;
        size_t length = cache_links_at(bytes, mark);
        while (start > bytes.data && (start[-1] == '/' || map_is_name_byte(start[-1])))
            start--;
        start = memchr(start, '/', (size_t)(mark - start) + 1);
        length += length ? (size_t)(mark - start) : 0;
        if (length)
            add_hit(bytes,
                    &(struct hit){(size_t)(start - bytes.data), length, SPELLED_PLAINLY,
                                  text_copy(start, length)},
                    model, found);
        rest = span_from(bytes, (size_t)(mark - bytes.data) + 1);
    }
}

void scan_find(struct scan *scan, const struct search *search, struct span bytes, const struct finding *model,
               findings *found)
{
    hits all = {0};
    search_run(search, bytes, model->holder == HELD_IN_LOADED_DATA, &all);
    vec_each(hit, &all) {
        if (found->count < MOST_LISTED) {
            add_hit(bytes, hit, model, found);
            continue;
        }
        /* The rest still count, but are not kept to be explained. */
        struct pool_scope *scope = pool_open();
        findings one = {0};
        add_hit(bytes, hit, model, &one);
        scan_record(scan, one.at);
        pool_close(scope);
    }
    pool_free(all.at);
    find_links(bytes, model, found);
    vec_each(pattern, &scan->options->matches) {
        struct span match;
        enum match result;
        for (size_t at = 0; at < bytes.size && (result = pattern_find(*pattern, bytes, at, &match));
             at += match.size ? match.size : 1) {
            if (result == MATCH_ERROR) {
                scan_error(scan);
                break;
            }
            at = (size_t)(match.data - bytes.data);
            add_hit(bytes,
                    &(struct hit){at, strnlen(match.data, match.size < 400 ? match.size : 400),
                                  SPELLED_PLAINLY, NULL},
                    model, found);
        }
    }
}

static bool is_excused(const struct scan *scan, const struct finding *finding, const char *file)
{
    const struct audit_options *options = scan->options;
    if (options->guess && finding->root && !strings_contain(&options->roots, finding->root) &&
        shapes_is_directory(finding->root) && !shapes_accept(finding, file))
        return true;
    /* A pattern for a string under the root must not also excuse every file that is stored there. */
    const char *name = scan->path;
    vec_each(root, &options->roots)
        name = name[0] == '/' && path_inside(name, *root) ? path_inside(name, *root) : name;
    vec_each(pattern, &options->allowed)
        if (pattern_matches(*pattern, finding->text) ||
            pattern_matches(*pattern, scan->member ? text_format("%s!%s", name, scan->member) : name))
            return true;
    return false;
}

static const char *copy(const char *text)
{
    return text ? text_copy(text, strlen(text)) : NULL;
}

static void list(struct entry *entry, const struct finding *finding, const char *member, bool list_all)
{
    bool tells_more = entry->listed.count && !entry->listed.at[0].unit && finding->unit;
    if (entry->listed.count && !tells_more && !(list_all && entry->listed.count < MOST_LISTED))
        return;
    struct finding kept = *finding;
    const char **texts[] = {&kept.section, &kept.text,      &kept.path,   &kept.root,
                            &kept.unit,    &kept.attribute, &kept.symbol, &kept.macro};
    for (size_t i = 0; i < COUNT(texts); i++)
        *texts[i] = copy(*texts[i]);
    kept.member = copy(member);
    vec_push(&entry->listed, kept);
    if (!tells_more)
        return;
    entry->listed.at[entry->listed.count - 1] = entry->listed.at[0];
    entry->listed.at[0] = kept;
    entry->listed.count -= !list_all;
}

void scan_record(struct scan *scan, const struct finding *finding)
{
    const char *inner = scan->member ? strrchr(scan->member, '!') : NULL;
    const char *file = inner ? inner + 1 : scan->member ? scan->member : scan->path;
    if (is_excused(scan, finding, file))
        return;
    struct pool_scope *scope = pool_open();
    const struct cause *cause = cause_of(finding, file);
    pool_close(scope);
    const char *cure = cause_cure(cause, finding);
    size_t index = 0;
    while (index < scan->entries.count &&
           (scan->entries.at[index].cause != cause || !text_equal(scan->entries.at[index].cure, cure)))
        index++;

    struct pool_scope *kept = pool_open();
    if (index == scan->entries.count)
        vec_push(&scan->entries, (struct entry){.cause = cause, .cure = copy(cure)});
    scan->entries.at[index].count++;
    list(&scan->entries.at[index], finding, scan->member, scan->options->list_all);
    pool_hand_over(kept, scan->home);
}

void scan_bytes(struct scan *scan, struct span bytes, const struct finding *model)
{
    findings found = {0};
    scan_find(scan, scan->options->search, bytes, model, &found);
    vec_each(finding, &found)
        scan_record(scan, finding);
}

bool scan_spend(struct scan *scan, uint64_t size)
{
    scan->budget -= size < scan->budget ? size : scan->budget;
    return scan->budget > 0;
}

void scan_error(struct scan *scan)
{
    struct pool_scope *kept = pool_open();
    if (scan->errors.count < MOST_LISTED)
        vec_push(&scan->errors, scan->member
                                    ? text_format("%s!%s: %s", scan->path, scan->member, error_text())
                                    : text_format("%s: %s", scan->path, error_text()));
    pool_hand_over(kept, scan->home);
}
