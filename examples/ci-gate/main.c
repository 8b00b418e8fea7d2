#include "where.h"

#include <stdio.h>

int main(void)
{
    printf("%s would read %s\n", __FILE__, WORDS);
    return 0;
}
