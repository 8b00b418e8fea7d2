/* replay-NAME FILE...    Gives each file to a target, in place of libFuzzer. */
#include "common/base/error.h"
#include "common/os/file.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct buffer input = {0};
        if (!file_read(argv[i], &input))
            return error_print(argv[0]), 2;
        LLVMFuzzerTestOneInput((const uint8_t *)buffer_string(&input), input.size);
    }
    return 0;
}
