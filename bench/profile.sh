# shellcheck shell=bash disable=SC2154 # bench/run sets $bench.
# A replayed compile against a plain one with -fprofile-use. The source is the wrapper's parser of command lines.
cp -r "$bench"/../{common,wrappers} .
touch .rbcc.conf
cat >train.c <<'END'
#include "wrappers/cc/args/cmdline.h"

int main(int argc, char **argv)
{
    for (int i = 0; i < 1000; i++) {
        struct cmdline line;
        strings given = strings_of(argv + 1), written = {0};
        cmdline_parse(&line, &given, false);
        cmdline_outputs(&line);
        cmdline_dependency_files(&line);
        cmdline_write(&line, &(strings){0}, &written);
    }
    return argc < 2;
}
END

# Adds 5,000 copies of the objects, with other names for them, their sources and their functions.
crowd() {
    awk '/^object /{inside = 1} /^end/{exit} {print} inside{kept[count++] = $0}
        END {
            for (copy = 0; copy < 5000; copy++)
                for (i = 0; i < count; i++) {
                    line = kept[i]
                    sub(/^(object|source|function) /, "&other" copy "-", line)
                    print line
                }
            print "end"
        }' "$1"
}

for compiler in gcc clang; do
    have "$compiler" || continue
    [[ $compiler == gcc ]] || have llvm-profdata || continue
    compile=("$compiler" -std=c11 -D_GNU_SOURCE -g -O2 -iquote . -c)
    "${compile[@]}" train.c
    rbcc "${compile[@]}" -fprofile-generate wrappers/cc/args/cmdline.c
    "$compiler" -fprofile-generate train.o cmdline.o "$BUILD/librbcc.a" -o train
    ./train "${compile[@]:1}" -MMD -Wall -I/usr/include train.c -o train.o
    [[ $compiler == gcc ]] || llvm-profdata merge -o default.profdata ./*.profraw
    rbpath profile record -o alone.profile . >/dev/null
    crowd alone.profile >crowded.profile

    compile+=(-fprofile-use wrappers/cc/args/cmdline.c)
    measure 10 RBCC_PROFILE=crowded.profile rbcc "${compile[@]}" ::: "${compile[@]}"
    row time "replay: among 5,000 objects" "$compiler" 2x 1.18x
    rm -f cmdline.*
done
