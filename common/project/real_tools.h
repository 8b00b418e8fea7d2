/* The way back from a link that `rbpath run` made to the tool that it stands for. */
#ifndef RBCC_REAL_TOOLS_H
#define RBCC_REAL_TOOLS_H

/* In a directory of links, a link of this name leads to the directory of the real tools. */
#define TOOL_REAL_DIRECTORY ".real"

/* Puts the real tool's path in place of each link's. Returns `text` itself if it names none. */
const char *real_tools_for_links(const char *text);

#endif
