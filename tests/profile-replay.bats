#!/usr/bin/env bats
# A replayed build is the one that was recorded.
source "$BATS_TEST_DIRNAME/profile.bash"

# Which thread takes which job, and so every order of events, changes with each run.
queue_project() {
    put .rbcc.conf '# The root.'
    put main.c <<'END'
#include <pthread.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int next, sums[4];
static int twice(int n) { return n * 2; }
static int third(int n) { return n / 3; }
static int (*volatile jobs[])(int) = {twice, third};
static void *work(void *place)
{
    for (int *sum = place;;) {
        pthread_mutex_lock(&lock);
        int job = next++;
        pthread_mutex_unlock(&lock);
        if (job >= 20000)
            return 0;
        *sum = (*sum + jobs[(job + *sum) % 8 == 0](job)) % 1000;
    }
}
int main(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], 0, work, &sums[i]);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], 0);
}
END
}

cxx_project() {
    put .rbcc.conf '# The root.'
    put main.cc <<'END'
namespace {
struct Shape { virtual int area(int) = 0; };
struct Square : Shape { int area(int n) override { return n % 50 ? n * n : 1; } };
struct Line : Shape { int area(int n) override { return n; } };
}
template <class F> int sum(F f) { int total = 0; for (int i = 0; i < 900; i++) total += f(i); return total; }
static Square square;
static Line line;
static Shape *volatile shapes[] = {&square, &line};
static int early = sum([](int n) { return shapes[n % 100 == 0]->area(n); });
int main() { return !early; }
END
}

build_cxx() {
    rbc++ -g -O2 "$@" -c "$PWD/main.cc" && rbc++ "$@" main.o -o main
}

build_at_once() {
    rbcc -g -O2 "$@" -Iinclude "$PWD/main.c" step.c -o main
}

# As many makefiles do it, with a directory for the profiles.
build_with_directory() {
    build "${@/#-fprofile-*/&=$PWD/profiles}"
}

@test "gcc replays static functions, headers and indirect calls" {
    branchy_project
    replays build -Werror
}

@test "gcc 7 replays them" {
    use RBCC_CC gcc-7
    branchy_project
    replays build
}

@test "gcc 15 replays them" {
    use RBCC_CC gcc-15
    branchy_project
    replays build -Werror
}

@test "gcc 16 replays them" {
    use RBCC_CC gcc-16
    branchy_project
    replays build -Werror
}

use_clang_22() {
    use RBCC_CC clang-22
    export PATH=${TOOL%/*}:$PATH
}

@test "clang 22 replays them" {
    use_clang_22
    branchy_project
    replays build -Werror
}

@test "a profile with MC/DC bitmaps is recorded, and converted back whole" {
    use_clang_22
    put .rbcc.conf ''
    put main.c 'int main(int n, char **v) { return n > 3 && v[1]; }'
    build -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc
    train
    holds '  bitmap 1' "$PROFILE"
    XDG_CACHE_HOME=$WORK/cache replay
    equal "$(llvm-profdata merge --text -o - "$WORK"/cache/rbcc/*.profdata)" "$(llvm-profdata merge --text -o - ./*.profraw)"
}

@test "the cache keeps eight converted profiles" {
    use_clang
    small_project
    trained
    for number in {1..10}; do
        echo "# $number" >>"$PROFILE"
        XDG_CACHE_HOME=$WORK/cache replay
    done
    equal "$(find "$WORK/cache" -name '*.profdata' | wc -l)" 8
}

@test "a lock that cannot be taken stops the replay" {
    small_project
    trained
    mkdir -p "$WORK/cache/rbcc/profile-locks"
    XDG_CACHE_HOME=$WORK/cache refuses 'profile-locks: Is a directory' replay
}

@test "clang replays them" {
    use_clang
    branchy_project
    replays build -Werror
}

@test "gcc replays an indirect call across objects under LTO" {
    branchy_project
    replays build -flto
    holds ' ident=' "$PROFILE"
}

@test "clang replays under LTO" {
    need ld.lld
    use_clang
    branchy_project
    replays build -flto=thin -fuse-ld=lld -Wno-unused-command-line-argument
}

@test "g++ replays virtual calls, lambdas and static constructors" {
    need g++
    cxx_project
    replays build_cxx -Werror
}

@test "clang++ replays them" {
    use_clang
    cxx_project
    replays build_cxx -Werror
}

@test "a work queue replays with gcc" {
    queue_project
    replays build -pthread
}

@test "a work queue replays with gcc 7" {
    use RBCC_CC gcc-7
    queue_project
    replays build -pthread
}

@test "a work queue replays with gcc 15" {
    use RBCC_CC gcc-15
    queue_project
    replays build -pthread
}

@test "a work queue replays with clang" {
    use_clang
    queue_project
    replays build -pthread
}

@test "one call that compiles and links replays" {
    branchy_project
    replays build_at_once -Werror
}

@test "a directory for profiles stays out of the program" {
    branchy_project
    replays build_with_directory -Werror
}

@test "a sanitized build with -Werror replays" {
    small_project
    replays build -Werror -fsanitize=undefined
}

@test "odd bytes in a source's name are escaped, and replay" {
    small_project
    mv main.c $'a b%@#\xff\n.c'
    replays build -Werror
    holds 'source a%20b%25%40#%FF%0A.c ' "$PROFILE"
}

@test "the recording wins over this build's own training, which stays as it was" {
    small_project
    trained
    replay
    mv main.o recorded
    ./main 2 3 4 5 6 >/dev/null
    cksum main.gc?? >before
    replay
    cmp main.o recorded
    cksum main.gc?? | cmp - before
    rbcc -O2 -fprofile-use -c "$PWD/main.c"
    run -1 cmp -s main.o recorded
}

@test "two objects of one source get each its own counts" {
    small_project
    mkdir pic
    rbcc -O2 -fprofile-generate -c main.c -o pic/main.o
    rbcc -fprofile-generate pic/main.o -o other
    ./other 2 3 4 5 6 >/dev/null
    trained
    rbcc -O2 -fprofile-use -c main.c -o pic/main.o
    mv pic/main.o expected
    forget
    replay -o pic/main.o
    cmp pic/main.o expected
    replay
    run -1 cmp -s main.o expected
    refuses 'none named third' replay -o third.o
}

@test "ccache does not serve the object of another recording" {
    need ccache
    small_project
    trained
    cp "$PROFILE" first.profile
    ./main 2 3 4 5 6 >/dev/null
    train
    forget
    RBCC_PROFILE=first.profile rbcc ccache gcc -O2 -fprofile-use -c main.c
    RBCC_PROFILE=$PROFILE rbcc ccache gcc -O2 -fprofile-use -c main.c
    mv main.o cached
    RBCC_CC=gcc replay
    cmp main.o cached
}

@test "a recorded command line does not name the cache" {
    use_clang
    small_project
    trained
    XDG_CACHE_HOME=$WORK/cache replay -g -grecord-command-line
    clean main.o
}
