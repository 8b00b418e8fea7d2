#include "greet.h"

#include <stdio.h>

void greet(const char *caller)
{
    printf("%s greets %s\n", __FILE__, caller);
}
