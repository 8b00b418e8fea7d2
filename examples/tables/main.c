#include "unit.h"

#include <stdio.h>

int main(void)
{
    for (const struct unit *unit = units; unit->name; unit++)
        printf("%s: %s = %g\n", unit->kind, unit->name, unit->size);
    return 0;
}
