# shellcheck shell=bash disable=SC2154 # bench/run sets $bench.
# gcc 7, which has no flag for __FILE__, with the wrapper and without. Sources are named absolutely from a
# build directory outside the root, as CMake names them.
have gcc make gcc-7 || return 0
gcc7=$TOOL

mkdir project out
cp -r "$bench"/../{common,formats,profile,rewriter} project
export RBCC_ROOT=$PWD/project
cd out || return

# The package is a part of this project. It needs this system's headers, not the compiler's own old ones.
cat >Makefile <<'END'
VPATH = $(RBCC_ROOT)/$(PART)
CFLAGS = -std=c11 -D_GNU_SOURCE -g -O2 -MMD -iquote $(RBCC_ROOT)
CPPFLAGS := -isystem /usr/include/$(shell gcc -print-multiarch) -isystem /usr/include -isystem /usr/include/libdwarf
all: $(notdir $(patsubst %.c,%.o,$(wildcard $(VPATH)/*.c)))
END
measure 5 make -B PART=rewriter CC="rbcc $gcc7" ::: make -B PART=rewriter CC="$gcc7"
row time "emulated: the rewriter's sources" "gcc 7" 1.15x 1.08x

cat >"$RBCC_ROOT/check.c" <<'END'
#include <assert.h>
#include <stdlib.h>
#include <string.h>

char *join(const char *first, const char *second)
{
    assert(first && second);
    char *both = malloc(strlen(first) + strlen(second) + 1);
    assert(both);
    return strcat(strcpy(both, first), second);
}
END
compile=("$gcc7" -g -O2 -MMD -c)
measure 60 rbcc "${compile[@]}" "$RBCC_ROOT/check.c" ::: "${compile[@]}" "$RBCC_ROOT/check.c"
row time "emulated: a file with assert" "gcc 7" 1.5x 1.06x
