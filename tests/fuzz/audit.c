/* Audits any file: ELF, bitcode, and packages with those inside. */
#include "audit/contents.h"
#include "audit/report/report.h"
#include "tests/fuzz/fuzz.h"

FUZZ(bytes)
{
    struct audit_options options = {
        .roots = strings_split(FUZZ_ROOT, " "), .guess = true, .size_limit = 1 << 22};
    struct scan scan;
    struct buffer out = {0};
    scan_prepare(&options);
    scan_start(&scan, &options, "input");
    contents_scan_memory(&scan, bytes);
    vec_each(entry, &scan.entries) {
        report_entry_text(&out, "", "input", entry, false);
        json_decref(report_entry_json("input", entry, true));
    }
}
