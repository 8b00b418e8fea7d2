# shellcheck shell=bash
# Shared by the suites for ccache and distcc.
source "$BATS_TEST_DIRNAME/helpers.bash"

# object COMPILER...: makes main.o and main.d from c_project, with absolute paths, as CMake would.
object() {
    "$@" -Werror -g -MD -MT main.o -MF main.d -I"$PWD/include" -c "$PWD/src/main.c" -o main.o
}

# After twice object: the dependency file names this copy's header, and the program prints mapped names.
objects_are_right() {
    agree main.o
    holds "$TWO/include/where.h" "$TWO/main.d"
    lacks /proc/ "$TWO"/main.{d,o}
    cc -no-pie "$TWO/main.o" -o "$WORK/main"
    equal "$("$WORK/main")" './src/main.c ./include/where.h'
}

hits() {
    ccache --print-stats | awk '/_cache_hit/ {sum += $2} END {print sum + 0}'
}

# sorts_behind COMPILER...: the rule applies, and ceases to when it is turned off.
sorts_behind() {
    put .rbcc.conf 'sort = file=table.c table=^rows$ key=name'
    put table.c 'const struct { const char *name; } rows[] = {{"late"}, {"early"}, {0}};' \
        'int puts(const char *);' 'int main(void) { return puts(rows[0].name) < 0; }'
    RBCC_SORT=none "$@" -c table.c -o plain.o
    "$@" -c table.c -o sorted.o
    RBCC_SORT=none "$@" -c table.c -o again.o
    cc sorted.o -o sorted
    equal "$(./sorted)" early
    cc again.o -o again
    equal "$(./again)" late
}

# replays_behind COMPILER...: each of two recordings, under one name, gives what it gives with no launcher.
replays_behind() {
    local word
    put pick.c 'int puts(const char *);' 'int main(int n, char **v) {' \
        "for (int i = 0; i < 999; i++) if (v[1][0] == 'a') puts(v[1]); else n += puts(v[0]) * i;" 'return !n; }'
    for word in a b; do
        rm -f pick.gcda
        "$@" -O2 -fprofile-generate -c pick.c
        gcc -fprofile-generate pick.o -o pick
        ./pick $word >/dev/null
        rbpath profile record -o "$WORK/$word.profile" .
    done
    rm pick.gcda
    for word in a b; do
        cp "$WORK/$word.profile" recording
        RBCC_PROFILE=$PWD/recording rbcc gcc -O2 -fprofile-use -c pick.c
        mv pick.o $word.o
        RBCC_PROFILE=$PWD/recording "$@" -O2 -fprofile-use -c pick.c
        cmp pick.o $word.o
    done
    run -1 cmp a.o b.o
}
