/* Memory images in the forms that flashing tools take: Intel HEX, S-records and UF2. */
#ifndef RBCC_FIRMWARE_H
#define RBCC_FIRMWARE_H

#include "common/base/text.h"

/* Bytes at consecutive addresses. */
struct firmware_run {
    uint64_t address;
    struct span bytes;
};

typedef VEC(struct firmware_run) firmware_runs;

bool firmware_is_text(struct span head);
bool firmware_is_uf2(struct span head);
/* An S-record's header is a run of its own. On failure
 * they hold what came before the damage. */
bool firmware_decode(struct span file, firmware_runs *runs);

#endif
