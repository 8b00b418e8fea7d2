# shellcheck shell=bash
# Shared by the emulation suites.
source "$BATS_TEST_DIRNAME/helpers.bash"

# The source root, inside the test's project.
TREE=tree

# Sources whose program prints __FILE__ of a source, of its header and of a generated source, and a size.
sources() {
    put "$TREE/include/where.h" 'static const char *header(void) { return __FILE__; }'
    put "$TREE/src/main.c" <<'END'
#include "where.h"
int printf(const char *, ...);
const char *made(void);
int main(void)
{
    printf("%s %s %s %d\n", __FILE__, header(), made(), (int)sizeof __FILE__);
    return 0;
}
END
}

# enter DIRECTORY: goes to a build directory, generates made.c there, and leaves the source root in $S.
enter() {
    S=$PWD/$TREE
    export RBCC_ROOT=$S
    mkdir -p "$S" "$1"
    cd "$1" || return
    put made.c 'const char *made(void) { return __FILE__; }'
}

in_each_layout() {
    local top=$PWD directory
    for directory in "$TREE/obj" out; do
        enter "$directory"
        "$@"
        cd "$top" || return
    done
}

# everywhere COMMAND...: runs it in two copies of the project, each time inside the source root and outside.
everywhere() {
    twice in_each_layout "$@"
}

# all_agree FILE...: after everywhere.
all_agree() {
    agree "${@/#/$TREE/obj/}" "${@/#/out/}"
}

# objects FLAG...: main.o and made.o, with every path absolute.
objects() {
    rbcc "$@" -I"$S/include" -c "$S/src/main.c" -o "$PWD/main.o"
    rbcc "$@" -c "$PWD/made.c" -o "$PWD/made.o"
}

# program FLAG...: the objects, and then main.
program() {
    objects "$@"
    rbcc "$@" main.o made.o -o main
}

# prints_mapped_names PROGRAM: after everywhere.
prints_mapped_names() {
    equal "$("$ONE/$TREE/obj/$1")" './src/main.c ./include/where.h ./obj/made.c 13'
    equal "$("$ONE/out/$1")" './src/main.c ./include/where.h ./build/made.c 13'
}

# aged COMPILER: leaves in $TOOL a script that is this compiler without its flags for __FILE__.
aged() {
    need "$1"
    # shellcheck disable=SC2016 # For the script.
    script "$WORK/aged/$1" 'for word; do' \
        '    case $word in -fmacro-prefix-map=* | -ffile-prefix-map=*) echo "unknown: $word" >&2; exit 1 ;; esac' \
        'done' "exec '$TOOL' \"\$@\""
    TOOL=$WORK/aged/$1
}
