/* Takes the roots out of text, and leaves its encoding, line ends and quoting as they are. */
#ifndef RBCC_INSTALLED_TEXT_H
#define RBCC_INSTALLED_TEXT_H

#include "rewriter/options.h"

/* True for text in which no offset, length or signature is known to depend on the bytes. */
bool installed_is_text(struct span bytes);
/* `name` tells the dialect. `notes` receives each path that the file can no longer use, and with --check each
 * line that changes, before and after. */
struct span installed_edit_text(const char *name, struct span bytes, const struct rewrite_options *options,
                                struct report *notes);

#endif
