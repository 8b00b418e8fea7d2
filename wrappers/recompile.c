#include "wrappers/recompile.h"

#include "common/error.h"
#include "common/file.h"
#include "common/path.h"
#include "formats/bitcode.h"
#include "formats/elf.h"
#include "wrappers/preprocessed.h"
#include "wrappers/sorted.h"
#include "wrappers/witness.h"

#include <limits.h>

/* A directory is the program's own string. So is a missing file, unless #line could have given the name. */
static bool names_a_file(const struct job *job, struct span text)
{
    const char *path = text_copy(text.data, strnlen(text.data, text.size < PATH_MAX ? text.size : PATH_MAX));
    for (size_t end = 0; path[end]; end += path[end] != '\0')
        if (witness_can_see(text_copy(path, end += strcspn(path + end, ":;'\"\\ "))))
            return true;
    return job->set & EMULATES && *path_extension(path) && !path_is_directory(path);
}

static bool holds_a_name(const struct job *job, struct span bytes)
{
    /* An inlined strcpy may leave only the first eight bytes together. */
    if (job->set & DO_ALIAS && job->set & (NEEDS_NAMES | IN_CXX) &&
        span_find(bytes, job->set & EMULATES ? "/proc/se" : SPELLING_ALIASES))
        return true;
    if (job->set & DO_ALIAS && job->set & EMULATES &&
        memmem(bytes.data, bytes.size, L"/proc/self/fd", sizeof L"/proc/self/fd" - sizeof(wchar_t)))
        return true;
    vec_each(prefix, &job->call->maps[MAP_MACRO].all) {
        struct span rest = bytes;
        for (const char *at; prefix->from[0] && (at = span_find(rest, prefix->from));
             rest = span_from(rest, 1))
            if (names_a_file(job, rest = span_from(rest, (size_t)(at - rest.data))))
                return true;
    }
    return false;
}

bool recompile_is_called_for(const struct job *job)
{
    struct span bytes;
    struct buffer strings_inside = {0};
    struct elf elf;
    bool found = false;
    if (!file_map(job->product, &bytes))
        return false;
    if (bitcode_is(bytes))
        found = bitcode_strings(bytes, &strings_inside) && holds_a_name(job, buffer_span(&strings_inside));
    else if (!elf_is(bytes) || !elf_open(&elf, bytes))
        found = holds_a_name(job, bytes);
    else
        vec_each(section, &elf.sections)
            found = found || (section->flags & SHF_ALLOC && section->type == SHT_PROGBITS &&
                              holds_a_name(job, section->stored));
    file_unmap(bytes);
    return found;
}

static bool preprocess(struct job *job, size_t index, struct attempt *attempt, struct buffer *text)
{
    struct result result;
    const struct argument *source = &attempt->line.arguments.at[index];
    cmdline_keep_source(&attempt->line, source);
    attempt_silence(attempt);
    vec_push(&attempt->after, "-E");
    attempt->reads_scratch = true;
    if (job->sorted.size && !sorted_substitute(job, attempt))
        return false;
    if (!job_run(job, attempt, true, text, &result))
        return false;
    /* Most Fortran is not preprocessed, but it takes line markers all the same. */
    if (result.status != 0 && source->language == LANGUAGE_FORTRAN && !process_interrupted()) {
        buffer_truncate(text, 0);
        /* gfortran takes the second line for a marker too. */
        buffer_format(text, "%s%s", preprocessed_marker(source->value), preprocessed_marker(source->value));
        return file_read(source->value, text);
    }
    return result.status == 0 || fail("cannot preprocess %s: %s", source->value, buffer_string(&result.said));
}

static bool replace_source(struct job *job, struct attempt *compile, size_t index, bool *needed)
{
    const struct call *call = job->call;
    const struct argument *source = &call->line.arguments.at[index];
    const char *extension = options_preprocessed_extension(source->value, source->named_language);
    if (!extension)
        return true;
    struct attempt attempt;
    struct buffer text = {0};
    attempt_start(&attempt, call,
                  (job->set & ~(DO_MOVE | DO_RELATIVE_OUTPUT | DO_OMIT_ROOTS)) | DO_ALIAS | DO_FILTER);
    bool done = preprocess(job, index, &attempt, &text);
    spelling_close(&attempt.spelling);
    if (!done)
        return false;

    /* The markers name a file in the debug information, but also in these. */
    bool from_markers = job->set & STORES_NAMES || span_find(buffer_span(&text), "__builtin_FILE");
    const map *macros = &call->maps[MAP_MACRO].all,
              *markers = from_markers || job->set & DO_CHECK ? macros : &call->maps[MAP_DEBUG].all;
    struct preprocessed mapped = preprocessed_map(buffer_span(&text), &attempt.spelling, macros, markers);
    *needed |= mapped.changed || from_markers || job->set & (TRAINS | USES_PROFILE) ||
               (job->set & BY_CLANG && source->language == LANGUAGE_CXX);
    /* tcc records the name of the file that it reads. */
    const char *base = text_equal(source->value, "-") ? "stdin.c" : path_base(source->value),
               *place = job_place(job);
    if (source->language == LANGUAGE_FORTRAN)
        vec_push(&compile->before, text_format("-I%s", path_directory(attempt_value(compile, index))));
    else if (job->set & (BY_GCC | BY_CLANG))
        base = path_with_extension(base, extension), cmdline_forget_language(&compile->line, index);
    return place && attempt_substitute(compile, index, place, base, buffer_span(&mapped.text));
}

/* Only this run reads the profile, so only it can tell that one is missing or stale. */
static void hear_profile_warnings(struct attempt *attempt)
{
    bool is_fatal = attempt->call->abilities.version >= 9 && strings_contain(&attempt->line.words, "-Werror");
    vec_each(word, &attempt->line.words)
        is_fatal = is_fatal && !text_ends(*word, "missing-profile") && !text_equal(*word, "-Wno-error");
    attempt->after.at[attempt->after.count - 1] = "-Wno-error";
    if (is_fatal)
        vec_push(&attempt->after, "-Werror=missing-profile");
}

bool recompile_prepare(struct job *job, struct attempt *attempt, bool *needed)
{
    const struct cmdline *line = &job->call->line;
    *needed = false;
    facts spelled = job->set & (DO_OMIT_ROOTS | IN_FORTRAN) ? DO_ALIAS : 0;
    attempt_start(attempt, job->call,
                  (job->set & ~(DO_MOVE | DO_ALIAS)) | spelled |
                      (job->set & SPLITS_DWARF && !(job->set & NAMES_PROFILE) ? DO_RELATIVE_OUTPUT : 0));
    attempt_silence(attempt);
    if (job->set & USES_PROFILE && job->set & BY_GCC)
        hear_profile_warnings(attempt);
    if (!line->output && !(job->set & (LINKS | DO_OMIT_ROOTS)))
        attempt_set_output(attempt, cmdline_product(line));
    bool all_replaced = true;
    for (size_t i = 0; i < line->arguments.count; i++) {
        if (is_source(&line->arguments.at[i]) && !replace_source(job, attempt, i, needed))
            return false;
        all_replaced &= !is_source(&line->arguments.at[i]) || attempt->line.arguments.at[i].replacement;
    }
    static const enum meaning already_applied[] = {MEANS_DEFINE, MEANS_INCLUDE_FILE};
    for (size_t i = 0; i < COUNT(already_applied) && all_replaced; i++)
        attempt_drop(attempt, already_applied[i]);
    if (job->set & IN_FORTRAN) {
        vec_push(&attempt->after, "-nocpp");
        vec_push(&attempt->after, "-fpreprocessed");
    }
    return true;
}
