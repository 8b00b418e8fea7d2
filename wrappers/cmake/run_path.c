#include "wrappers/cmake/run_path.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "common/os/replace.h"
#include "common/project/roots.h"

#include <unistd.h>

#define OPTION "-Wl,-rpath,"

struct run_path {
    strings words; /* The command's words, with the placeholder among them. */
    const char *real, *placeholder, *output;
};

/* CMake ends a run path with a colon if it will edit it later. */
static bool is_edited_at_install(const char *word)
{
    const char *value = text_after(word, OPTION);
    return value && text_ends(value, ":") && !strchr(value, ',');
}

static bool names_a_root(const char *value)
{
    struct roots roots;
    if (settings_disabled() || !roots_find(&roots, &(struct mentions){0}))
        return false;
    return !roots.settings.disable && map_may_occur(&roots.rules, span_of(value));
}

static const char *placeholder_for(const char *value)
{
    struct buffer text = {0};
    size_t room = strings_split(value, ":").count * ROOTS_RUN_PATH_ROOM;
    buffer_text(&text, "/nonexistent/rbcc-run-path");
    while (text.size < room)
        buffer_byte(&text, '/');
    return text.data;
}

struct run_path *run_path_find(const strings *words)
{
    struct run_path *found = pool_alloc(1, sizeof *found);
    vec_each(word, words) {
        if (word > words->at && text_equal(word[-1], "-o"))
            found->output = *word;
        if (found->real || !is_edited_at_install(*word)) {
            vec_push(&found->words, *word);
            continue;
        }
        found->real = *word + strlen(OPTION);
        found->placeholder = placeholder_for(found->real);
        vec_push(&found->words, text_format(OPTION "%s", found->placeholder));
        /* The linker also looks there for the libraries that other libraries need. */
        vec_push(&found->words, text_format("-Wl,-rpath-link,%s", found->real));
    }
    if (!found->real || !found->output || strlen(found->real) > strlen(found->placeholder))
        return NULL;
    if (names_a_root(found->real))
        return found;
    return NULL;
}

/* Other run paths may follow in the same string, so they move up, and NULs fill the end. */
static bool write_real_path(const struct run_path *found)
{
    struct span program;
    if (!file_map(found->output, &program))
        return false;
    char *place = (char *)span_find(program, found->placeholder);
    bool done = true;
    if (place) {
        size_t room = strnlen(place, program.size - (size_t)(place - program.data));
        size_t skipped = strlen(found->placeholder);
        strncpy(place, text_format("%s%.*s", found->real, (int)(room - skipped), place + skipped), room);
        done = replace_file(found->output, program);
    }
    file_unmap(program);
    return done;
}

bool run_path_link(const struct run_path *found, int *status)
{
    if (!process_run(&(struct command){path_self(), .words = found->words}, status))
        return false;
    if (*status != 0 || write_real_path(found))
        return true;
    unlink(found->output);
    return fail_in("cannot write the run path");
}
