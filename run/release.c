#include "run/release.h"

#include "audit/report/report.h"
#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"

#include <jansson.h>

#define STATEMENT_TYPE "https://in-toto.io/Statement/v1"
#define PREDICATE_TYPE "https://slsa.dev/provenance/v1"
#define BUILD_TYPE_START "urn:rbcc:release-record:"
#define BUILD_TYPE BUILD_TYPE_START "1"
#define HEX "0123456789abcdef"

enum { LARGEST_RECORD = 64 << 20, SHA256_DIGITS = 64 };

static json_t *strings_json(const strings *list)
{
    json_t *array = json_array();
    vec_each(item, list)
        json_array_append_new(array, report_string(*item));
    return array;
}

/* JSON holds only UTF-8, so any other name is given in hexadecimal too. */
static json_t *file_json(const struct release_file *file)
{
    json_t *name = report_string(file->name);
    bool is_exact = text_equal(json_string_value(name), file->name);
    json_t *object = json_pack("{so s{ss}}", "name", name, "digest", "sha256", file->sha256);
    struct buffer digits = {0};
    for (const char *at = file->name; !is_exact && *at; at++)
        buffer_format(&digits, "%02x", (uint8_t)*at);
    if (file->version)
        json_object_set_new(object, "annotations",
                            json_pack("{so}", "version", report_string(file->version)));
    else if (!is_exact)
        json_object_set_new(object, "annotations", json_pack("{ss}", "nameInHex", digits.data));
    return object;
}

static void add_files(json_t *array, const release_files *files)
{
    vec_each(file, files)
        json_array_append_new(array, file_json(file));
}

bool release_write(const char *path, const struct release *release)
{
    json_t *subjects = json_array(), *dependencies = json_array();
    strings pins = aspects_names(release->pins);
    json_t *parameters = json_pack("{so so so so}", "command", strings_json(&release->command), "directory",
                                   report_string(release->directory), "variables",
                                   strings_json(&release->variables), "pins", strings_json(&pins));
    if (release->epoch >= 0)
        json_object_set_new(parameters, "epoch", json_integer(release->epoch));
    if (release->commit)
        json_array_append_new(dependencies,
                              json_pack("{ss s{ss} s{sb}}", "name", "source", "digest", "gitCommit",
                                        release->commit, "annotations", "clean", release->is_clean));
    add_files(subjects, &release->artifacts);
    add_files(dependencies, &release->tools);
    json_t *definition = json_pack("{ss so so}", "buildType", BUILD_TYPE, "externalParameters", parameters,
                                   "resolvedDependencies", dependencies);
    json_t *details = json_pack("{s{ss s{ss}}}", "builder", "id", "urn:rbcc:rbpath-run", "version", "rbcc",
                                release->rbcc_version);
    json_t *statement =
        json_pack("{ss so ss s{so so}}", "_type", STATEMENT_TYPE, "subject", subjects, "predicateType",
                  PREDICATE_TYPE, "predicate", "buildDefinition", definition, "runDetails", details);
    char *text = json_dumps(statement, JSON_INDENT(2));
    json_decref(statement);
    bool done = replace_file(path, span_of(text_format("%s\n", text)));
    free(text);
    return done;
}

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

static bool read_file(json_t *object, release_files *files)
{
    json_t *notes = json_object_get(object, "annotations");
    struct release_file file = {string_in(object, "name"),
                                string_in(json_object_get(object, "digest"), "sha256"),
                                string_in(notes, "version")};
    if (string_in(notes, "nameInHex"))
        file.name = from_hex(string_in(notes, "nameInHex"));
    if (!file.name || !*file.name)
        return fail("a file in it has no name");
    if (!file.sha256 || strlen(file.sha256) != SHA256_DIGITS ||
        file.sha256[strspn(file.sha256, HEX "ABCDEF")])
        return fail("'%s' has no valid SHA-256", file.name);
    vec_push(files, file);
    return true;
}

static bool read_subjects(json_t *subjects, struct release *release)
{
    json_t *subject;
    size_t i;
    json_array_foreach(subjects, i, subject) {
        if (!read_file(subject, &release->artifacts))
            return false;
    }
    vec_each(file, &release->artifacts) {
        strings parts = strings_split(file->name, "/");
        if (file->name[0] == '/' || strings_contain(&parts, ".."))
            return fail("its subject '%s' lies outside the tree", file->name);
    }
    return true;
}

static bool read_dependencies(json_t *dependencies, struct release *release)
{
    json_t *dependency;
    size_t i;
    json_array_foreach(dependencies, i, dependency) {
        const char *commit = string_in(json_object_get(dependency, "digest"), "gitCommit");
        if (commit) {
            release->commit = commit;
            release->is_clean =
                json_is_true(json_object_get(json_object_get(dependency, "annotations"), "clean"));
        } else if (!read_file(dependency, &release->tools)) {
            return false;
        }
    }
    return true;
}

static bool read_parameters(json_t *parameters, struct release *release)
{
    json_t *epoch = json_object_get(parameters, "epoch");
    strings pins = {0};
    if (!read_strings(parameters, "command", &release->command))
        return false;
    if (!read_strings(parameters, "variables", &release->variables))
        return false;
    if (!read_strings(parameters, "pins", &pins))
        return false;
    if (!aspects_parse_pins(strings_join(&pins, ","), &release->pins))
        return false;
    release->directory = text_or(string_in(parameters, "directory"), ".");
    release->epoch = -1;
    if (json_is_integer(epoch))
        release->epoch = json_integer_value(epoch);
    if (release->epoch < 0 && (epoch || release->pins & aspects_that_need(NEEDS_EPOCH)))
        return fail("it has no valid epoch");
    return true;
}

static bool check_types(json_t *statement, json_t *definition)
{
    const char *type = text_or(string_in(definition, "buildType"), "");
    if (json_object_get(statement, "payload") || json_object_get(statement, "dsseEnvelope"))
        return fail("it is a signed envelope; check the signature, and give the statement that it holds");
    if (!text_equal(text_or(string_in(statement, "_type"), ""), STATEMENT_TYPE))
        return fail("it is not an in-toto statement of version 1");
    if (!text_equal(text_or(string_in(statement, "predicateType"), ""), PREDICATE_TYPE))
        return fail("it is not SLSA provenance of version 1");
    if (!text_after(type, BUILD_TYPE_START))
        return fail("rbpath run --record did not write it");
    if (!text_equal(type, BUILD_TYPE))
        return fail("it is a record of version %s; this rbcc reads version 1",
                    text_after(type, BUILD_TYPE_START));
    return true;
}

static bool read_statement(json_t *statement, struct release *release)
{
    json_t *predicate = json_object_get(statement, "predicate"),
           *definition = json_object_get(predicate, "buildDefinition");
    json_t *builder = json_object_get(json_object_get(predicate, "runDetails"), "builder");
    release->rbcc_version = text_or(string_in(json_object_get(builder, "version"), "rbcc"), "unknown");
    if (!check_types(statement, definition))
        return false;
    if (!read_subjects(json_object_get(statement, "subject"), release))
        return false;
    if (!read_dependencies(json_object_get(definition, "resolvedDependencies"), release))
        return false;
    return read_parameters(json_object_get(definition, "externalParameters"), release);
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

bool release_read(const char *path, struct release *release)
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
