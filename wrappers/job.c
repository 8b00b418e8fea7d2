#include "wrappers/job.h"

#include "common/error.h"
#include "common/file.h"
#include "common/path.h"

#include <unistd.h>

static bool reads_stdin(const struct cmdline *line)
{
    vec_each(argument, &line->arguments)
        if (is_source(argument) && text_among(argument->value, "- /dev/stdin"))
            return true;
    return false;
}

bool job_start(struct job *job, const struct call *call, facts set)
{
    *job = (struct job){call, set, .product = cmdline_product(&call->line)};
    bool repeats = set & (DO_ALIAS | DO_CHECK | DO_PREPROCESS | DO_STAGE_PROFILE) && !(set & DO_STEPS);
    struct buffer input = {0};
    if (repeats && reads_stdin(&call->line) &&
        (!file_read_descriptor(STDIN_FILENO, &input) ||
         (job->input = file_in_memory(buffer_span(&input))) < 0))
        return false;
    process_defer_signals();
    if (repeats && text_among(job->product, "- /dev/stdout") && !(set & LINKS)) {
        job->output = file_in_memory(span_of(""));
        job->product = text_format(SPELLING_ALIASES "%d", job->output);
    }
    return job->output >= 0;
}

const char *job_place(struct job *job)
{
    if (!job->scratch && !(job->scratch = file_temporary_directory()))
        return NULL;
    const char *place = text_format("%s/%u", job->scratch, job->places++);
    return file_make_directories(place) ? place : NULL;
}

bool job_run(const struct job *job, const struct attempt *attempt, bool capture, struct buffer *output,
             struct result *result)
{
    struct command command;
    *result = (struct result){0};
    if (!attempt_command(attempt, &command))
        return false;
    command.input = job->input;
    command.output = output ? file_in_memory(span_of("")) : job->output;
    command.captured = capture ? &result->said : NULL;
    command.captures_errors = capture;
    if (command.output < 0 || (job->input && lseek(job->input, 0, SEEK_SET) != 0) ||
        (command.output && (ftruncate(command.output, 0) != 0 || lseek(command.output, 0, SEEK_SET) != 0)))
        return fail_errno("cannot rewind a stream");
    if (job->call->roots.settings.log)
        settings_log(&job->call->roots.settings, "run: %s", strings_command(&command.words));
    bool done = process_run(&command, &result->status);
    if (output) {
        done =
            done && lseek(command.output, 0, SEEK_SET) == 0 && file_read_descriptor(command.output, output);
        close(command.output);
    }
    return done;
}

bool job_ask_rbpath(const strings *arguments, struct buffer *output)
{
    struct command command = {.program = path_join(path_directory(path_self()), "rbpath")};
    vec_push(&command.words, "rbpath");
    strings_append(&command.words, arguments);
    vec_push(&command.environment, "SOURCE_DATE_EPOCH");
    int status = 0;
    if (process_gather(&command, output, &status))
        return true;
    const char *said = text_after(buffer_string(output), "rbpath: ");
    return said ? fail("%.*s", (int)strcspn(said, "\n"), said) : false;
}

bool job_end(struct job *job)
{
    struct buffer output = {0};
    if (job->scratch)
        file_remove_tree(job->scratch);
    return job->output <= 0 ||
           (file_read(job->product, &output) && file_write_descriptor(STDOUT_FILENO, buffer_span(&output)));
}
