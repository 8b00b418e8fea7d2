/* Unpacks the strings in LLVM bitcode. */
#include "formats/bitcode.h"
#include "tests/fuzz/fuzz.h"

FUZZ(bytes)
{
    if (bitcode_is(bytes))
        bitcode_strings(bytes, &(struct buffer){0});
}
