/* A function that fails returns false or NULL, and leaves the cause here, as with errno. */
#ifndef RBCC_ERROR_H
#define RBCC_ERROR_H

#include "common/base/text.h"

void error_set(const char *format, ...) PRINTF(1);
/* Adds ": " and the text of errno. */
void error_set_errno(const char *format, ...) PRINTF(1);
/* Puts a place, such as a file's name, before the cause that is already set. */
void error_set_place(const char *format, ...) PRINTF(1);

#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_errno(...) (error_set_errno(__VA_ARGS__), false)
#define fail_in(...) (error_set_place(__VA_ARGS__), false)

const char *error_text(void);
/* Prints the cause as one line on stderr. */
void error_print(const char *program);

#endif
