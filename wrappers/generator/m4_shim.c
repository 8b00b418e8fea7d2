#include "wrappers/generator/m4_shim.h"

#include "common/os/file.h"
#include "common/os/path.h"

#include <unistd.h>

/* Holds "DESCRIPTOR:M4". */
#define SHIM "RBCC_M4_SHIM"

static const char *shim_value(void)
{
    const char *value = getenv(SHIM);
    if (value && strchr(value, ':'))
        return value;
    return NULL;
}

int m4_shim_install(struct command *bison, const char *m4)
{
    int descriptor = file_in_memory(span_of(""));
    const char *chosen = getenv("M4");
    /* A script between two wrappers hands the outer one's shim on. */
    if (shim_value())
        chosen = strchr(shim_value(), ':') + 1;
    vec_push(&bison->environment, text_format(SHIM "=%d:%s", descriptor, chosen && *chosen ? chosen : m4));
    vec_push(&bison->environment, text_format("M4=%s", path_self()));
    return descriptor;
}

strings m4_shim_outputs(int descriptor)
{
    struct buffer names = {0};
    strings outputs = {0};
    file_read_back(descriptor, &names);
    for (size_t at = 0; at < names.size; at += strlen(names.data + at) + 1)
        strings_add_once(&outputs, names.data + at);
    return outputs;
}

bool m4_shim_is_called(const strings *words)
{
    if (shim_value())
        vec_each(word, words)
            if (text_ends(*word, "m4sugar.m4"))
                return true;
    return false;
}

/* Reads the arguments of `@output(DIRECTORY@,NAME@)` or `@output(NAME@)`. */
static const char *output_name(const char *text)
{
    static const char codes[] = "@{}", meanings[] = "@[]";
    struct buffer name = {0};
    for (size_t second = 0; *text && !text_after(text, "@)"); text++) {
        if (*text != '@' || !text[1]) {
            if (second && name.size == second - 1 && *text == '/')
                buffer_truncate(&name, 0);
            buffer_byte(&name, *text);
        } else if (*++text == ',') {
            second = name.size + 1;
        } else if (strchr(codes, *text)) {
            buffer_byte(&name, meanings[strchr(codes, *text) - codes]);
        }
    }
    return buffer_string(&name);
}

bool m4_shim_run(const strings *words, int *status)
{
    char *m4;
    int descriptor = (int)strtol(shim_value(), &m4, 10);
    struct buffer skeleton = {0};
    struct command command = {.captured = &skeleton};
    strings_append(&command.words, words);
    command.words.at[0] = m4 + 1;
    vec_push(&command.environment, SHIM);
    if (!process_run(&command, status))
        return false;

    /* The user's own `@` arrives doubled, so it starts no directive. */
    for (size_t i = 0; i < skeleton.size; i += skeleton.data[i] == '@' ? 2 : 1) {
        const char *arguments = NULL;
        if (skeleton.data[i] == '@')
            arguments = text_after(skeleton.data + i, "@output(");
        const char *name = NULL;
        if (arguments)
            name = output_name(arguments);
        if (name && !file_write_descriptor(descriptor, (struct span){name, strlen(name) + 1}))
            return false;
    }
    return file_write_descriptor(STDOUT_FILENO, buffer_span(&skeleton));
}
