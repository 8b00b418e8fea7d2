/* A slot is the directory that holds one clean copy and what lies beside it. It is locked while a run uses
 * it, and the next run for the same tree clears any that is not. */
#ifndef RBCC_MACHINE_SOURCE_SLOT_H
#define RBCC_MACHINE_SOURCE_SLOT_H

#include "machine/mounts/mount_point.h"

/* This file lies in the parent of every clean copy. */
#define SLOT_MARK ".rbcc-clean-copy"

struct slot {
    const char *parent; /* The directory that holds the copy. */
    const char *own;    /* A private directory around that; NULL if the parent is the place's own. */
    int lock;
    mount_points held;
};

bool slot_take(struct slot *slot, const char *original);
/* The place's real parent, which only one run can have at a time. This waits for its turn. */
bool slot_take_in_place(struct slot *slot, const char *place);
void slot_release(const struct slot *slot, bool keeps_files);

#endif
