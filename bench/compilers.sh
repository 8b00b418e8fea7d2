# shellcheck shell=bash disable=SC2154 # bench/run sets $bench.
# What rbcc adds to a call, against ccache when it only passes the call on.
have gcc git ccache || return 0
make -s -j"$(nproc)" -C "$bench/.." static BUILD="$BUILD"

# A real compiler's noise would drown the difference. This one is gcc for rbcc's probes, and else does nothing.
mkdir tool
gcc -O2 -DREAL="\"$(type -P gcc)\"" -xc - -o tool/gcc <<'END'
#include <string.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (!strcmp(argv[i], "-E") || !strcmp(argv[i], "-S"))
            return execv(argv[0] = REAL, argv);
    return 0;
}
END
stub=$PWD/tool/gcc root=$PWD/project
mkdir -p "$root"/{src/a/b,include/{1..40}} out
touch "$root"/{Makefile,src/a/b/x.c}
git -C "$root" init -q && git -C "$root" add .
echo $'\nCMAKE_HOME_DIRECTORY:INTERNAL='"$root" >out/CMakeCache.txt

added() {
    measure 500 rbcc "$stub" "$@" ::: CCACHE_DISABLE=1 ccache "$stub" "$@" ::: "$stub" "$@"
}
# So that neither side pays for a longer search of PATH.
ln -s "$TOOL" "$(type -P rbcc)" tool/
PATH=$PWD/tool:$PATH

cd out || return
added -g -O2 -I"$root"/include/{1..40} -DNAME{1..40}=1 -MD -c "$root/src/a/b/x.c" -o x.o
row time "added: out of tree, 40 -I" "ccache disabled" 0.5x 0.62x

cd "$root/src/a/b" || return
added -g -O2 -c x.c -o x.o
row time "added: compile in a checkout" "ccache disabled" 0.35x 0.45x
row memory "peak memory of a call" "ccache disabled" 4 2

added -g object{1..200}.o -o program
row time "added: link of 200 objects" "ccache disabled" 0.5x 0.62x

[[ -z ${BASE-} ]] || return 0
ln -sf "$BUILD/static/musl/rbcc" "${stub%/*}"
added -g -O2 -c x.c -o x.o
row time "added: compile, static" "ccache disabled" 0.2x 0.26x
