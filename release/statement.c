#include "release/statement.h"

#include "audit/report/report.h"

const char *const statement_uses[USES] = {"started", "read", "tested", "rbcc"};

/* JSON holds only UTF-8, so any other text is given in hexadecimal too, among `notes`. */
static void set_bytes(json_t *object, const char *key, const char *text, json_t *notes)
{
    json_t *value = report_string(text);
    struct buffer digits = {0};
    json_object_set_new(object, key, value);
    if (text_equal(json_string_value(value), text))
        return;
    for (const char *at = text; *at; at++)
        buffer_format(&digits, "%02x", (uint8_t)*at);
    json_object_set_new(notes, text_format("%sInHex", key), json_string(digits.data));
}

static json_t *named(const char *name)
{
    json_t *object = json_object();
    set_bytes(object, "name", name, object);
    return object;
}

static json_t *names_json(const strings *names)
{
    json_t *array = json_array();
    vec_each(name, names) {
        json_t *plain = json_string(*name);
        json_array_append_new(array, plain ? plain : named(*name));
    }
    return array;
}

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, report_string(text));
}

static void add_file(json_t *array, const struct release_file *file, json_t *notes)
{
    json_t *object = json_object();
    set_bytes(object, "name", file->name, notes);
    json_object_set_new(object, "digest", json_pack("{ss}", "sha256", file->sha256));
    if (json_object_size(notes))
        json_object_set(object, "annotations", notes);
    json_decref(notes);
    json_array_append_new(array, object);
}

static json_t *tool_notes(const struct release_file *tool)
{
    json_t *notes =
        json_pack("{ss sI sb sb}", "use", statement_uses[tool->use], "size", (json_int_t)tool->size,
                  "executable", tool->is_executable, "packed", tool->is_packed);
    if (tool->is_read_only)
        json_object_set_new(notes, "readOnly", json_true());
    set_text(notes, "package", tool->package);
    set_text(notes, "version", tool->version);
    return notes;
}

static json_t *source_json(const struct release *release)
{
    json_t *all = json_array();
    vec_each(tag, &release->tags) {
        json_t *object = named(tag->name);
        set_text(object, "gitCommit", tag->commit);
        json_object_set_new(object, "annotated", json_boolean(tag->is_annotated));
        json_array_append_new(all, object);
    }
    json_t *source =
        json_pack("{ss s{ss} s{sb so so so}}", "name", "source", "digest", "gitCommit", release->commit,
                  "annotations", "clean", release->is_clean, "edited", names_json(&release->edits),
                  "unfetched", names_json(&release->unfetched), "tags", all);
    set_text(source, "uri", release->address);
    return source;
}

static json_t *dependencies_json(const struct release *release)
{
    json_t *array = json_array();
    if (release->commit)
        json_array_append_new(array, source_json(release));
    vec_each(input, &release->inputs)
        add_file(array, input, json_pack("{sb}", "input", true));
    vec_each(tool, &release->tools.files)
        add_file(array, tool, tool_notes(tool));
    return array;
}

static json_t *parameters_json(const struct release *release)
{
    strings pins = aspects_names(release->pins);
    json_t *parameters =
        json_pack("{so so so so ss so}", "command", report_strings(&release->command), "directory",
                  report_string(release->directory), "variables", report_strings(&release->variables), "pins",
                  report_strings(&pins), "place", release->place, "emptyDirectories",
                  names_json(&release->empty_directories));
    if (release->epoch >= 0)
        json_object_set_new(parameters, "epoch", json_integer(release->epoch));
    return parameters;
}

static json_t *surroundings_json(const struct release *release)
{
    const struct toolset *tools = &release->tools;
    json_t *object = json_object(), *links = json_array();
    vec_each(link, &tools->links) {
        json_t *item = named(link->name);
        set_bytes(item, "target", link->target, item);
        json_array_append_new(links, item);
    }
    set_text(object, "fileSystem", release->file_system);
    set_text(object, "packageManager", tools->package_manager);
    json_object_set_new(object, "links", links);
    json_object_set_new(object, "directories", names_json(&tools->directories));
    json_object_set_new(object, "listedNames", names_json(&tools->names));
    return object;
}

const char *statement_text(const struct release *release)
{
    json_t *subjects = json_array();
    vec_each(artifact, &release->artifacts)
        add_file(subjects, artifact, json_object());
    json_t *definition =
        json_pack("{ss so so so}", "buildType", text_format(STATEMENT_BUILD_TYPE "%d", RELEASE_VERSION),
                  "externalParameters", parameters_json(release), "internalParameters",
                  surroundings_json(release), "resolvedDependencies", dependencies_json(release));
    json_t *details = json_pack("{s{ss s{ss}}}", "builder", "id", "urn:rbcc:rbpath-run", "version", "rbcc",
                                release->rbcc_version);
    json_t *statement =
        json_pack("{ss so ss s{so so}}", "_type", STATEMENT_TYPE, "subject", subjects, "predicateType",
                  STATEMENT_PREDICATE, "predicate", "buildDefinition", definition, "runDetails", details);
    char *dumped = json_dumps(statement, JSON_INDENT(2));
    const char *text = text_format("%s\n", dumped);
    json_decref(statement);
    free(dumped);
    return text;
}
