/* Brings any bytes to the norm. A second pass must change nothing. */
#include "rewriter/archives/layers.h"
#include "tests/fuzz/fuzz.h"

FUZZ(bytes)
{
    const struct norm norm = {1700000000, .users = {1000}, .groups = {1000}};
    struct spool once = spool_new(), twice = spool_new();
    struct span first, second;
    if (layers_repack(bytes, &norm, &once) && spool_view(&once, &first)) {
        if (layers_repack(first, &norm, &twice) && spool_view(&twice, &second) && !span_equal(first, second))
            abort();
    }
    spool_close(&once);
    spool_close(&twice);
}
