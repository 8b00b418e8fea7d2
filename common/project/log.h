/* The log is the file that RBCC_LOG names, to which each call appends what it did. */
#ifndef RBCC_LOG_H
#define RBCC_LOG_H

#include "common/base/text.h"

/* Appends a line, unless `path` is NULL. */
void log_line(const char *path, const char *format, ...) PRINTF(2);
/* True if a settings file in `directory`, which may have come with untrusted source, can name this log. */
bool log_may_be(const char *path, const char *directory);

/* The last lines of any log, indented for a message. */
const char *log_tail(const char *path);

#endif
