#include "classify.h"

void classify(const char *text, struct tally *tally)
{
    for (; *text; text++) {
        if (*text >= 'A' && *text <= 'Z')
            tally->capitals++;
        else if (*text >= 'a' && *text <= 'z')
            tally->small++;
        else if (*text >= '0' && *text <= '9')
            tally->digits++;
    }
}
