/* Counts the letters and digits in its arguments, as a stand-in for real work. */
#include "classify.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    struct tally tally = {0};
    for (int i = 1; i < argc; i++)
        classify(argv[i], &tally);
    printf("%u capitals, %u small letters, %u digits\n", tally.capitals, tally.small, tally.digits);
    return 0;
}
