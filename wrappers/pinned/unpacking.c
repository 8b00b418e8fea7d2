#include "wrappers/pinned/unpacking.h"

#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/project/channel.h"

#include <sys/wait.h>
#include <unistd.h>

static const uint64_t is_pinned = (uint64_t)1 << 32;

static uint64_t key_of(const struct stat *archive)
{
    const uint64_t identity[] = {archive->st_dev, archive->st_ino, (uint64_t)archive->st_size};
    return hash_bytes((struct span){(const char *)identity, sizeof identity});
}

void unpacking_note_pinned(const struct stat *archive, uint32_t wishes)
{
    channel_remember(key_of(archive), is_pinned | (wishes & ~(uint32_t)WISH_NO_REPEATS));
}

uint32_t unpacking_wishes_of(const struct stat *archive)
{
    return (uint32_t)channel_recall(key_of(archive));
}

static bool is_about_description(struct span line)
{
    static const char *const complaints[] = {": Mod time differs\n", ": Uid differs\n", ": Gid differs\n",
                                             ": Mode differs\n"};
    for (size_t i = 0; i < COUNT(complaints); i++)
        if (span_find(line, complaints[i]))
            return true;
    return false;
}

bool unpacking_compare(const char *archive, struct command *command, int *status)
{
    struct buffer said = {0}, kept = {0};
    struct stat file;
    bool differs = false;
    if (stat(text_or(archive, "/proc/self/fd/0"), &file) != 0 || !channel_recall(key_of(&file)))
        return process_exec(command);
    command->captured = &said;
    vec_push(&command->environment, "LANGUAGE=C");
    if (!process_run(command, status))
        return false;
    for (struct span rest = buffer_span(&said); rest.size;) {
        struct span line = span_take_line(&rest);
        if (is_about_description(line))
            continue;
        differs |= span_find(line, ": ") != NULL;
        buffer_add(&kept, line.data, line.size);
    }
    if (WIFEXITED(*status) && WEXITSTATUS(*status) == 1 && !differs && kept.size < said.size)
        *status = 0;
    return file_write_descriptor(STDOUT_FILENO, buffer_span(&kept));
}

void unpacking_check_modes(const char *archive, const struct command *command)
{
    enum { MODE_LETTERS = 10 };
    struct command list = {.program = command->program, .words = strings_split("tar -tvf", " ")};
    struct buffer said = {0};
    if (!channel_has(TERM_WAS_ROOT) || !archive || !file_head(archive, 1).size)
        return;
    vec_push(&list.words, archive);
    process_gather(&list, &said, &(int){0});
    for (struct span rest = buffer_span(&said); rest.size;) {
        struct span line = span_take_line(&rest);
        if (line.size > MODE_LETTERS && line.data[MODE_LETTERS] == ' ' && strchr("-dh", *line.data) &&
            strcspn(line.data, "sStT") < MODE_LETTERS) {
            channel_tell(EVENT_LOST_MODES, archive);
            return;
        }
    }
}
