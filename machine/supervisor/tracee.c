#include "machine/supervisor/tracee.h"

#include "common/os/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Tracees outlive every pool scope, so they come from malloc. */
static struct tracee *buckets[1024];

static struct tracee **link_to(pid_t id)
{
    struct tracee **link = &buckets[(size_t)id % COUNT(buckets)];
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

struct tracee *tracee_find(pid_t id)
{
    return *link_to(id);
}

struct tracee *tracee_add(pid_t id, const struct tracee *parent)
{
    struct tracee *tracee = allocate(sizeof *tracee);
    tracee->id = id;
    tracee->memory = -1;
    if (parent) {
        tracee->run = runs_hold(parent->run);
        tracee->standing = parent->standing;
        tracee->seconds_waited = parent->seconds_waited;
    }
    tracee->image = parent ? parent->image : allocate(sizeof *tracee->image);
    tracee->image->users++;
    return *link_to(id) = tracee;
}

static void leave_image(struct tracee *tracee)
{
    if (tracee->memory >= 0)
        close(tracee->memory);
    tracee->memory = -1;
    if (!--tracee->image->users)
        free(tracee->image);
}

void tracee_remove(struct tracee *tracee)
{
    *link_to(tracee->id) = tracee->next;
    leave_image(tracee);
    runs_release(tracee->run);
    free(tracee->exchanged_tool);
    free(tracee);
}

void tracee_renew(struct tracee *tracee, const char *name)
{
    leave_image(tracee);
    tracee->image = allocate(sizeof *tracee->image);
    tracee->image->users = 1;
    snprintf(tracee->image->name, sizeof tracee->image->name, "%s", name);
}

uint64_t tracee_argument(const struct tracee *tracee, int number)
{
    return registers_get(&tracee->entry, (enum role_of_register)(REGISTER_ARGUMENT + number));
}

static int memory_of(struct tracee *tracee)
{
    if (tracee->memory < 0)
        tracee->memory = open(text_format("/proc/%d/mem", tracee->id), O_RDWR | O_CLOEXEC);
    return tracee->memory;
}

/* arm64 lets a program keep a tag in the top byte of an address. */
static off_t untagged(uint64_t address)
{
    return (off_t)(address & UINT64_MAX >> 8);
}

bool tracee_read(struct tracee *tracee, uint64_t address, void *out, size_t size)
{
    return pread(memory_of(tracee), out, size, untagged(address)) == (ssize_t)size;
}

bool tracee_write(struct tracee *tracee, uint64_t address, const void *data, size_t size)
{
    return pwrite(memory_of(tracee), data, size, untagged(address)) == (ssize_t)size;
}

const char *tracee_text(struct tracee *tracee, uint64_t address)
{
    enum { USUAL = 256 };
    char text[PATH_MAX];
    for (size_t size = USUAL; size <= sizeof text; size *= sizeof text / USUAL) {
        ssize_t got = pread(memory_of(tracee), text, size, untagged(address));
        if (got > 0 && memchr(text, '\0', (size_t)got))
            return text_copy(text, strlen(text));
    }
    return NULL;
}

const char *tracee_link(pid_t id, const char *name)
{
    return path_link_target(text_format("/proc/%d/%s", id, name));
}

const char *tracee_absolute(const struct tracee *tracee, int directory, const char *name)
{
    if (*name == '/')
        return name;
    const char *start =
        tracee_link(tracee->id, directory == AT_FDCWD ? "cwd" : text_format("fd/%d", directory));
    return start && *start == '/' ? path_join(start, name) : NULL;
}

int64_t tracee_number(pid_t id, const char *file, const char *key)
{
    char text[512] = "";
    int descriptor = open(text_format("/proc/%d/%s", id, file), O_RDONLY | O_CLOEXEC);
    const char *found = read(descriptor, text, sizeof text - 1) > 0 ? strstr(text, key) : NULL;
    close(descriptor);
    return found ? strtoll(found + strlen(key), NULL, 10) : -1;
}

void tracee_answer(struct tracee *tracee, int64_t result)
{
    struct registers registers = tracee->entry;
    registers_set(&registers, REGISTER_RESULT, (uint64_t)result);
    registers_divert(tracee->id, registers, -1);
}

void tracee_report_if_shut(struct tracee *tracee)
{
    if (!tracee_link(tracee->id, "cwd") && errno == EACCES)
        runs_tell(tracee->run, EVENT_UNREACHED,
                  text_format("%s, which shuts other programs out of its memory", tracee->image->name));
}

const char *tracee_view(const struct tracee *tracee, const char *path)
{
    return text_format("/proc/%d/root%s", tracee->id, path);
}
