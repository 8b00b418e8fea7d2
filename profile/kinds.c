#include "profile/kinds.h"

#include "common/base/text.h"

static const struct kind kinds[] = {
    {"arcs", 0, -1, true},       {"interval", 1, -1, false},  {"pow2", 2, -1, false},
    {"values", 3, -1, false},    {"indirect", 4, 0, false},   {"average", 5, -1, false},
    {"alignment", 6, -1, false}, {"first-run", 7, -1, false}, {"conditions", 8, -1, true},
    {"paths", 9, -1, true},      {"sizes", -1, 1, false},     {"vtables", -1, 2, false},
    {"bitmap", -1, -1, false},
};

const struct kind *kinds_find(const char *name)
{
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (strcasecmp(name, kinds[i].name) == 0)
            return &kinds[i];
    return NULL;
}

/* Before gcc 14, number 8 was a kind that only a --param turned on. */
const struct kind *kinds_of_gcc(unsigned number, unsigned major)
{
    for (size_t i = 0; i < COUNT(kinds) && (number < 8 || major >= 14); i++)
        if (kinds[i].gcc_number == (int)number)
            return &kinds[i];
    return NULL;
}

const struct kind *kinds_of_llvm(unsigned number)
{
    for (size_t i = 0; i < COUNT(kinds) && number < COUNT(kinds); i++)
        if (kinds[i].llvm_number == (int)number)
            return &kinds[i];
    return NULL;
}
