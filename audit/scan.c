#include "audit/scan.h"

#include "audit/report/baseline.h"
#include "audit/shapes.h"
#include "common/base/error.h"
#include "common/os/path.h"
#include "common/project/link_directory.h"
#include "common/project/map.h"
#include "formats/archive/magic.h"

const struct search *scan_search(const struct audit_options *options, const strings *more_roots)
{
    strings roots = {0}, common = options->guess ? shapes_directories() : (strings){0};
    strings_append(&roots, &options->roots);
    strings_append(&roots, more_roots);
    struct search *search = search_new(&roots);
    search_add_common(search, &common);
    search_add_mark(search, span_of(LINK_DIRECTORY_MARK));
    magic_add_marks(search);
    return search;
}

void scan_prepare(struct audit_options *options)
{
    options->search = scan_search(options, &(strings){0});
    if (!options->size_limit)
        options->size_limit = DEFAULT_SIZE_LIMIT;
}

void scan_start(struct scan *scan, const struct audit_options *options, const char *path)
{
    *scan = (struct scan){.options = options,
                          .path = path,
                          .name = path,
                          .walker = {.limit = options->size_limit, .budget = options->size_limit},
                          .home = pool_open()};
    /* A pattern for a string under the root must not also excuse every file that is stored there. */
    vec_each(root, &options->roots)
        if (scan->name[0] == '/' && path_inside(scan->name, *root))
            scan->name = path_inside(scan->name, *root);
}

/* Where the word that holds a hit starts, if that is after `earliest`. */
static size_t word_start(struct span bytes, const struct hit *hit, size_t earliest)
{
    enum { LONGEST_LEAD = 64 };
    size_t start = hit->offset;
    while (start > earliest && hit->offset - start < LONGEST_LEAD &&
           !strchr(" \t\n:;,", bytes.data[start - 1]))
        start--;
    if (start > earliest && hit->offset - start < LONGEST_LEAD)
        return start;
    return hit->offset;
}

static const char separators[] = " \t:;,";

/* Where the first other absolute path starts, alone or in an option; or the end. */
static size_t before_next_path(const char *text)
{
    size_t at = strcspn(text, separators);
    for (size_t length; text[at]; at += 1 + length) {
        length = strcspn(text + at + 1, separators);
        if (cause_matches("/* -*/* *[=\"'(]/*", text_copy(text + at + 1, length)))
            break;
    }
    return at;
}

static const char *own_text_of(struct span bytes, const hits *all, const struct hit *hit, const char *text,
                               size_t start)
{
    size_t from = start, to = start + strlen(text), end = hit->offset + hit->length;
    if (hit > all->at && hit[-1].offset + hit[-1].length > start)
        from = word_start(bytes, hit, hit[-1].offset + hit[-1].length);
    if (from <= start)
        from = start;
    const char *slash = memrchr(text + (from - start), '/', hit->offset - from);
    if (slash)
        from = word_start(bytes, hit, start + (size_t)(slash - text) + 1);
    if (end < to)
        to = end + before_next_path(text + (end - start));
    if (hit + 1 < all->at + all->count && hit[1].offset < to)
        to = word_start(bytes, hit + 1, end);
    while (to > end && strchr(separators, text[to - 1 - start]))
        to--;
    return text_copy(text + (from - start), to - from);
}

static struct finding finding_for(struct span bytes, const hits *all, const struct hit *hit,
                                  const struct finding *model)
{
    struct finding finding = *model;
    size_t start;
    finding.text = search_excerpt(bytes, hit, &start);
    finding.path = finding.text + (hit->offset - start);
    finding.length = strnlen(finding.path, hit->length);
    finding.own_text = own_text_of(bytes, all, hit, finding.text, start);
    finding.offset += start;
    finding.root = hit->root;
    finding.spelling = hit->spelling;
    return finding;
}

static void add_hits(struct scan *scan, struct span bytes, const hits *all, const struct finding *model,
                     findings *found)
{
    vec_each(hit, all) {
        if (found->count < MOST_LISTED) {
            vec_push(found, finding_for(bytes, all, hit, model));
            continue;
        }
        /* The rest still count, but are not kept to be explained. */
        struct pool_scope *scope = pool_open();
        struct finding finding = finding_for(bytes, all, hit, model);
        scan_record(scan, &finding);
        pool_close(scope);
    }
}

/* No root need be given for these: the directory is in someone's home, and is on no other machine. */
static void add_link(struct span bytes, const char *mark, hits *links)
{
    enum { LONGEST_PATH = 4096 };
    size_t length = link_directory_at(bytes, mark);
    const char *start = mark;
    if (!length)
        return;
    while (start > bytes.data && mark - start < LONGEST_PATH &&
           (start[-1] == '/' || map_is_name_byte(start[-1])))
        start--;
    start = memchr(start, '/', (size_t)(mark - start) + 1);
    length += (size_t)(mark - start);
    size_t offset = (size_t)(start - bytes.data);
    if (!links->count || offset >= links->at[links->count - 1].offset + links->at[links->count - 1].length)
        vec_push(links, (struct hit){offset, length, SPELLED_PLAINLY, text_copy(start, length)});
}

/* Matches that lie in one of `known` are left out. */
static void find_pattern(struct scan *scan, const struct pattern *pattern, struct span bytes,
                         const hits *known, const struct finding *model, findings *found)
{
    enum { LONGEST_MATCH = 400 };
    hits all = {0};
    struct span match;
    enum match result = MATCH_NONE;
    size_t next = 0;
    for (size_t at = 0;
         at < bytes.size && (result = pattern_find(pattern, bytes, at, &match)) == MATCH_FOUND;) {
        size_t offset = (size_t)(match.data - bytes.data);
        at = offset + (match.size ? match.size : 1);
        while (next < known->count && known->at[next].offset + known->at[next].length <= offset)
            next++;
        if (next < known->count && known->at[next].offset <= offset)
            continue;
        if (model->spelling == SPELLED_IN_UTF16)
            vec_push(&all, (struct hit){offset, match.size, SPELLED_IN_UTF16, model->root});
        else
            vec_push(&all, (struct hit){offset, strnlen(match.data, smaller(match.size, LONGEST_MATCH)),
                                        SPELLED_PLAINLY, NULL});
    }
    if (result == MATCH_ERROR)
        scan_error(scan);
    add_hits(scan, bytes, &all, model, found);
    pool_free(all.at);
}

void scan_find(struct scan *scan, const struct search *search, struct span bytes, const struct finding *model,
               findings *found, offsets *marks)
{
    hits roots = {0}, links = {0}, given = {0};
    offsets places = {0};
    struct finding other = *model;
    if (!search_run_marked(search, bytes, model->holder == HELD_IN_LOADED_DATA, &roots, &places)) {
        error_set("the search stopped at the limit of %d places in one program", SEARCH_MOST_HITS);
        scan_error(scan);
    }
    vec_each(place, &places) {
        if (span_starts(span_from(bytes, *place), LINK_DIRECTORY_MARK))
            add_link(bytes, bytes.data + *place, &links);
        else if (marks)
            vec_push(marks, *place);
    }
    add_hits(scan, bytes, &roots, model, found);
    add_hits(scan, bytes, &links, model, found);
    other.sought = SOUGHT_MATCH;
    vec_each(pattern, &scan->options->matches)
        find_pattern(scan, *pattern, bytes, &(hits){0}, &other, found);
    /* A name inside a root goes with the root. A guessed root may yet be disbelieved, so it hides nothing. */
    vec_each(hit, &roots)
        if (scan->options->personal.count && !shapes_is_directory(hit->root))
            vec_push(&given, *hit);
    vec_each(name, &scan->options->personal) {
        other.sought = name->sought;
        other.root = name->wide_text;
        if (name->wide_text)
            other.spelling = SPELLED_IN_UTF16;
        else
            other.spelling = SPELLED_PLAINLY;
        if (!name->only_in_metadata || model->holder == HELD_IN_METADATA)
            find_pattern(scan, name->pattern, bytes, &given, &other, found);
    }
    pool_free(roots.at);
    pool_free(places.at);
}

static bool is_believable(const struct audit_options *options, const struct finding *finding,
                          const char *file)
{
    if (!options->guess || finding->sought != SOUGHT_ROOT || !finding->root)
        return true;
    if (strings_contain(&options->roots, finding->root) || !shapes_is_directory(finding->root))
        return true;
    return shapes_accept(finding, file);
}

static const char *selected_kind(const struct pattern *pattern)
{
    return text_after(pattern_source(pattern), "kind:");
}

static bool is_file_allowed(const struct scan *scan)
{
    vec_each(pattern, &scan->options->allowed)
        if (pattern_matches(*pattern,
                            scan->member ? text_format("%s!%s", scan->name, scan->member) : scan->name))
            return true;
    return false;
}

static bool is_allowed(const struct scan *scan, const struct finding *finding, const struct cause *cause)
{
    vec_each(pattern, &scan->options->allowed) {
        const char *from_path = strstr(finding->own_text, text_copy(finding->path, finding->length));
        if (selected_kind(*pattern) && text_equal(selected_kind(*pattern), cause->kind))
            return true;
        if (pattern_matches(*pattern, finding->own_text))
            return true;
        if (from_path && pattern_matches(*pattern, from_path))
            return true;
    }
    return is_file_allowed(scan);
}

static const char *copy(const char *text)
{
    if (text)
        return text_copy(text, strlen(text));
    return NULL;
}

static void list(struct entry *entry, const struct finding *finding, const char *member, bool list_all)
{
    bool tells_more = entry->listed.count && !entry->listed.at[0].unit && finding->unit;
    if (entry->listed.count && !tells_more && !(list_all && entry->listed.count < MOST_LISTED))
        return;
    struct finding kept = *finding;
    const char **texts[] = {&kept.section,   &kept.text,   &kept.own_text, &kept.root,  &kept.unit,
                            &kept.attribute, &kept.symbol, &kept.macro,    &kept.header};
    for (size_t i = 0; i < COUNT(texts); i++)
        *texts[i] = copy(*texts[i]);
    kept.path = kept.text + (finding->path - finding->text);
    kept.member = copy(member);
    vec_push(&entry->listed, kept);
    if (!tells_more)
        return;
    entry->listed.at[entry->listed.count - 1] = entry->listed.at[0];
    entry->listed.at[0] = kept;
    entry->listed.count -= !list_all;
}

/* NULL if the finding is allowed. */
static const struct cause *judge(struct scan *scan, const struct finding *finding, const char *file)
{
    const struct audit_options *options = scan->options;
    struct pool_scope *scope = pool_open();
    const struct cause *cause = cause_of(finding, file);
    bool is_excused = is_allowed(scan, finding, cause);
    if (!is_excused && !cause->is_note && (options->gathers_keys || options->baseline.count)) {
        const char *key = baseline_key(options, scan->name, scan->member, cause->kind, finding);
        struct pool_scope *kept = pool_open();
        if (options->gathers_keys &&
            !(scan->keys.count && text_equal(scan->keys.at[scan->keys.count - 1], key)))
            vec_push(&scan->keys, copy(key));
        pool_hand_over(kept, scan->home);
        is_excused = strings_have_sorted(&options->baseline, key);
    }
    pool_close(scope);
    scan->allowed += is_excused;
    if (is_excused)
        return NULL;
    return cause;
}

void scan_record(struct scan *scan, const struct finding *found)
{
    struct finding whole = *found, *finding = &whole;
    const char *file;
    if (scan->member)
        file = scan->member;
    else
        file = scan->path;
    if (scan->member && strchr(scan->member, '!'))
        file = strrchr(scan->member, '!') + 1;
    finding->traits |= scan->options->traits | scan->traits;
    vec_each(source, &scan->python_sources)
        if (strstr(finding->text, *source))
            finding->traits |= TRAIT_PYTHON_SOURCE;
    const struct cause *cause = NULL;
    if (is_believable(scan->options, finding, file))
        cause = judge(scan, finding, file);
    if (!cause)
        return;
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
    scan_find(scan, scan->options->search, bytes, model, &found, NULL);
    vec_each(finding, &found)
        scan_record(scan, finding);
}

void scan_add_firm_error(struct scan *scan, const char *message)
{
    scan->walker.failures++;
    vec_push(&scan->errors, message);
}

void scan_add_error(struct scan *scan, const char *message)
{
    bool is_excused = is_file_allowed(scan);
    vec_each(pattern, &scan->options->allowed)
        is_excused |= selected_kind(*pattern) && text_equal(selected_kind(*pattern), "unreadable");
    scan->walker.failures++;
    scan->allowed += is_excused;
    struct pool_scope *kept = pool_open();
    if (!is_excused && scan->errors.count < MOST_LISTED)
        vec_push(&scan->errors, copy(message));
    pool_hand_over(kept, scan->home);
}

void scan_error(struct scan *scan)
{
    if (scan->member)
        scan_add_error(scan, text_format("%s!%s: %s", scan->path, scan->member, error_text()));
    else
        scan_add_error(scan, text_format("%s: %s", scan->path, error_text()));
}
