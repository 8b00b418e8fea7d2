/* Build IDs, debug links and split-DWARF IDs: hashes of old contents, by which files find each other. */
#ifndef RBCC_BUILD_IDS_H
#define RBCC_BUILD_IDS_H

#include "rewriter/image.h"

/* Before any edit: finds each image's dwz file and debug file in the group. */
void build_ids_pair(images *group);
/* After the edits: gives every image its `contents`, with new identifiers wherever a partner changed. */
bool build_ids_seal(images *group, bool keep_build_id, struct image **culprit);
/* After that: where a file belongs that was stored under its build ID; else NULL. */
const char *build_ids_new_path(const struct image *image);
/* After that: the kind of file that this one no longer matches, because it was not in the group; or NULL. */
const char *build_ids_absent_partner(const images *group, const struct image *image);
/* The units' IDs, if the file has any to do with split DWARF. */
bool build_ids_split_ids(struct image *image, split_ids *ids);
bool build_ids_has_split_units(const struct image *image);
/* Spells the ID in hexadecimal digits. */
const char *build_ids_text(struct span id);

#endif
