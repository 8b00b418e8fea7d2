#include "release/statement.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/roots.h"

#include <ctype.h>
#include <jansson.h>

#define HEX "0123456789abcdefABCDEF"

enum { LARGEST_RECORD = 64 << 20, SHA256_DIGITS = 64 };

/* NULL unless the member is a string. */
static const char *string_in(json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    if (!value)
        return NULL;
    return text_format("%s", value);
}

static bool read_strings(json_t *parameters, const char *key, strings *list)
{
    json_t *array = json_object_get(parameters, key), *item;
    size_t i;
    if (!json_is_array(array))
        return fail("it has no list '%s'", key);
    json_array_foreach(array, i, item) {
        if (!json_is_string(item))
            return fail("its list '%s' holds something that is no text", key);
        vec_push(list, text_format("%s", json_string_value(item)));
    }
    return true;
}

static const char *from_hex(const char *digits)
{
    struct buffer bytes = {0};
    for (; digits[0] && digits[1]; digits += 2)
        buffer_byte(&bytes, (int)strtol(text_copy(digits, 2), NULL, 16));
    return buffer_string(&bytes);
}

/* `notes` may hold the exact bytes of a text that is not UTF-8. */
static const char *bytes_in(json_t *object, const char *key, json_t *notes)
{
    const char *digits = string_in(notes, text_format("%sInHex", key));
    return digits ? from_hex(digits) : text_or(string_in(object, key), "");
}

static bool stays_in_tree(const char *name)
{
    strings parts = strings_split(name, "/");
    return *name && *name != '/' && !strings_contain(&parts, "..");
}

static bool check_tool_name(const char *name)
{
    if (*name != '/' || !name[1] || !text_equal(path_normal(name), name))
        return fail("its tool '%s' has no plain, absolute path", name);
    return true;
}

static bool read_file(json_t *object, struct release_file *file)
{
    json_t *notes = json_object_get(object, "annotations");
    char *digest = (char *)string_in(json_object_get(object, "digest"), "sha256");
    *file = (struct release_file){bytes_in(object, "name", notes),
                                  digest,
                                  string_in(notes, "package"),
                                  string_in(notes, "version"),
                                  .size = (uint64_t)json_integer_value(json_object_get(notes, "size")),
                                  .is_executable = json_is_true(json_object_get(notes, "executable")),
                                  .is_read_only = json_is_true(json_object_get(notes, "readOnly")),
                                  .is_packed = json_is_true(json_object_get(notes, "packed"))};
    for (enum tool_use use = 0; use < USES; use++)
        if (text_equal(text_or(string_in(notes, "use"), ""), statement_uses[use]))
            file->use = use;
    if (!*file->name)
        return fail("a file in it has no name");
    if (!digest || strlen(digest) != SHA256_DIGITS || digest[strspn(digest, HEX)])
        return fail("'%s' has no valid SHA-256", file->name);
    for (; *digest; digest++)
        *digest = (char)tolower((uint8_t)*digest);
    return true;
}

static bool read_subjects(json_t *subjects, struct release *release)
{
    json_t *subject;
    size_t i;
    json_array_foreach(subjects, i, subject) {
        struct release_file file;
        if (!read_file(subject, &file))
            return false;
        if (!stays_in_tree(file.name))
            return fail("its subject '%s' lies outside the tree", file.name);
        vec_push(&release->artifacts, file);
    }
    return true;
}

static strings names_in(json_t *object, const char *key)
{
    strings names = {0};
    json_t *item;
    size_t i;
    json_array_foreach(json_object_get(object, key), i, item)
        vec_push(&names, json_is_string(item) ? text_format("%s", json_string_value(item))
                                              : bytes_in(item, "name", item));
    return names;
}

static bool read_source(json_t *source, const char *commit, struct release *release)
{
    json_t *notes = json_object_get(source, "annotations"), *item;
    size_t i;
    release->commit = commit;
    release->address = string_in(source, "uri");
    release->is_clean = json_is_true(json_object_get(notes, "clean"));
    release->edits = names_in(notes, "edited");
    release->unfetched = names_in(notes, "unfetched");
    json_array_foreach(json_object_get(notes, "tags"), i, item) {
        struct tag tag = {bytes_in(item, "name", item), text_or(string_in(item, "gitCommit"), ""),
                          json_is_true(json_object_get(item, "annotated"))};
        if (!*tag.name || *tag.name == '-' || !*tag.commit || tag.commit[strspn(tag.commit, HEX)])
            return fail("its tag '%s' is not valid", tag.name);
        vec_push(&release->tags, tag);
    }
    return true;
}

static bool read_dependency(json_t *dependency, struct release *release)
{
    const char *commit = string_in(json_object_get(dependency, "digest"), "gitCommit");
    struct release_file file;
    if (commit)
        return read_source(dependency, commit, release);
    if (!read_file(dependency, &file))
        return false;
    bool is_input = json_is_true(json_object_get(json_object_get(dependency, "annotations"), "input"));
    if (is_input && !stays_in_tree(file.name))
        return fail("its input '%s' lies outside the tree", file.name);
    vec_push(is_input ? &release->inputs : &release->tools.files, file);
    return is_input || release->version == 1 || check_tool_name(file.name);
}

static bool check_tool_names(const strings *names)
{
    vec_each(name, names)
        if (!check_tool_name(*name))
            return false;
    return true;
}

static bool read_surroundings(json_t *internal, struct release *release)
{
    struct toolset *tools = &release->tools;
    json_t *link;
    size_t i;
    release->file_system = string_in(internal, "fileSystem");
    tools->package_manager = string_in(internal, "packageManager");
    tools->directories = names_in(internal, "directories");
    tools->names = names_in(internal, "listedNames");
    json_array_foreach(json_object_get(internal, "links"), i, link) {
        vec_push(&tools->links,
                 (struct release_link){bytes_in(link, "name", link), bytes_in(link, "target", link)});
        if (!check_tool_name(tools->links.at[i].name))
            return false;
    }
    return check_tool_names(&tools->directories) && check_tool_names(&tools->names);
}

static bool read_parameters(json_t *parameters, struct release *release)
{
    json_t *epoch = json_object_get(parameters, "epoch");
    strings pins = {0};
    if (!read_strings(parameters, "command", &release->command) ||
        !read_strings(parameters, "variables", &release->variables) ||
        !read_strings(parameters, "pins", &pins) ||
        !aspects_parse_pins(strings_join(&pins, ","), &release->pins))
        return false;
    if (!strings_contain(&pins, "path"))
        release->pins &= ~(1U << ASPECT_PATH);
    release->directory = text_or(string_in(parameters, "directory"), ".");
    release->place = text_or(string_in(parameters, "place"), ROOTS_FIRST_PLACE);
    release->empty_directories = names_in(parameters, "emptyDirectories");
    release->epoch = json_is_integer(epoch) ? json_integer_value(epoch) : -1;
    vec_each(name, &release->empty_directories)
        if (!stays_in_tree(*name))
            return fail("its directory '%s' lies outside the tree", *name);
    if (!text_among(release->place, ROOTS_PINNED_PLACE " " ROOTS_FIRST_PLACE))
        return fail("its place '%s' is none of rbcc's own", release->place);
    if (release->epoch < 0 && (epoch || release->pins & aspects_that_need(NEEDS_EPOCH)))
        return fail("it has no valid epoch");
    return true;
}

static bool check_types(json_t *statement, json_t *definition, struct release *release)
{
    const char *version = text_after(text_or(string_in(definition, "buildType"), ""), STATEMENT_BUILD_TYPE);
    if (json_object_get(statement, "payload") || json_object_get(statement, "dsseEnvelope"))
        return fail("it is a signed envelope; check the signature, and give the statement that it holds");
    if (!text_equal(text_or(string_in(statement, "_type"), ""), STATEMENT_TYPE))
        return fail("it is not an in-toto statement of version 1");
    if (!text_equal(text_or(string_in(statement, "predicateType"), ""), STATEMENT_PREDICATE))
        return fail("it is not SLSA provenance of version 1");
    if (!version)
        return fail("rbpath run --record did not write it");
    if (!text_among(version, "1 2"))
        return fail("it is a record of version %s; this rbcc reads versions 1 and 2", version);
    release->version = *version - '0';
    return true;
}

static bool read_statement(json_t *statement, struct release *release)
{
    json_t *predicate = json_object_get(statement, "predicate"), *dependency;
    json_t *definition = json_object_get(predicate, "buildDefinition");
    json_t *builder = json_object_get(json_object_get(predicate, "runDetails"), "builder");
    size_t i;
    release->rbcc_version = text_or(string_in(json_object_get(builder, "version"), "rbcc"), "unknown");
    if (!check_types(statement, definition, release) ||
        !read_subjects(json_object_get(statement, "subject"), release))
        return false;
    json_array_foreach(json_object_get(definition, "resolvedDependencies"), i, dependency) {
        if (!read_dependency(dependency, release))
            return false;
    }
    return read_surroundings(json_object_get(definition, "internalParameters"), release) &&
           read_parameters(json_object_get(definition, "externalParameters"), release);
}

static bool parse(struct span text, struct release *release)
{
    json_error_t error;
    if (!text.size)
        return fail("it is empty");
    if (text.size > LARGEST_RECORD)
        return fail("it is larger than the limit of 64 MiB");
    if (memchr(text.data, '\0', text.size))
        return fail("it holds NUL bytes; save it as UTF-8, not UTF-16");
    json_t *statement = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &error);
    if (!statement)
        return fail("it is damaged: line %d: %s", error.line, error.text);
    bool done = read_statement(statement, release);
    json_decref(statement);
    return done;
}

bool statement_read(const char *path, struct release *release)
{
    struct span text;
    *release = (struct release){0};
    if (!file_map(path, &text))
        return false;
    bool done = parse(span_without_bom(text), release);
    file_unmap(text);
    if (!done)
        return fail_in("%s", path);
    return true;
}
