/* Maps the paths that a generator wrote into its output, and leaves alone what it copied from its input. */
#ifndef RBCC_FILTER_H
#define RBCC_FILTER_H

#include "common/project/map.h"

struct filter;

/* `outputs` are the generated files' names as the tool spells them, from which bison makes include guards. */
struct filter *filter_new(const map *rules, struct span input, const strings *outputs);
struct span filter_apply(const struct filter *filter, struct span text);

#endif
