/* The namespace that the user gave ccache, which ours must extend. */
#ifndef RBCC_CCACHE_NAMESPACE_H
#define RBCC_CCACHE_NAMESPACE_H

#include "wrappers/tool/tool.h"

/* "" if there is none. */
const char *ccache_namespace(const struct tool *tool);

#endif
