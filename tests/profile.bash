# shellcheck shell=bash
# Sourced by the suites for profiles. A build is a function that takes the flags of its phase and makes ./main.
source "$BATS_TEST_DIRNAME/helpers.bash"

# It has a static function, code in a header, and an indirect call to another object's static function.
# Each argument makes it count differently.
branchy_project() {
    put .rbcc.conf '# The root.'
    put include/odd.h 'static inline int odd(int n) { return n % 2 ? n * 3 + 1 : n / 2; }'
    put step.c '#include "odd.h"' 'int puts(const char *);' \
        'static int step(int n) { if (n % 1000 == 999) return puts("rare"); return odd(n); }' \
        'int (*volatile stepper)(int) = step;'
    put main.c <<'END'
extern int (*volatile stepper)(int);
static int __attribute__((noinline)) sum(int limit)
{
    int total = 0;
    for (int i = 0; i < limit; i++)
        total += i % 16 == 0 ? stepper(i + 1) : stepper(i);
    return total;
}
int main(int argc, char **argv) { return !argv || !sum(argc * 500); }
END
}

# One file, for tests of a single compile.
small_project() {
    put .rbcc.conf '# The root.'
    put main.c <<'END'
int puts(const char *);
static int __attribute__((noinline)) pick(int n) { if (n % 700 == 699) return puts("rare"); return n * 3; }
int main(int argc, char **argv)
{
    int total = 0;
    for (int i = 0; i < argc * 500; i++)
        total += pick(i);
    return !argv || !total;
}
END
}

# Every C source, by its absolute path.
build() {
    local source
    for source in *.c; do
        rbcc -g -O2 "$@" -I"$PWD/include" -c "$PWD/$source" -o "$PWD/${source%.c}.o" || return
    done
    rbcc -g -O2 "$@" ./*.o -o main
}

# Runs ./main, and records the tree in $PROFILE.
train() {
    PROFILE=$WORK/training.profile
    ./main >/dev/null && rbpath profile record -o "$PROFILE" . >/dev/null
}

trained() {
    build -fprofile-generate && train
}

# replay [FLAG]...: compiles main.c alone.
replay() {
    RBCC_PROFILE=$PROFILE rbcc -O2 -fprofile-use "$@" -c main.c
}

# Removes what the training left.
forget() {
    find . \( -name '*.gc??' -o -name '*.rbno' -o -name '*.prof[rd]a*' \) -delete
}

# replays BUILD [FLAG]...: an untrained copy elsewhere gives the program that the training gave here.
replays() {
    local copy=$WORK/further/down/number-two
    mkdir -p "${copy%/*}"
    cp -a "$ROOT" "$copy"
    "$@" -fprofile-generate
    train
    if [[ ${RBCC_CC-} == *clang* ]]; then llvm-profdata merge -o default.profdata ./*.profraw; fi
    "$@" -fprofile-use
    cd "$copy" || return
    RBCC_PROFILE=$PROFILE "$@" -fprofile-use
    cmp main "$ROOT/main"
    clean main "$PROFILE"
    ./main >/dev/null
    # The profile's effect is in the code, not only in the recorded flags.
    objcopy -O binary -j .text main "$WORK/guided"
    "$@"
    objcopy -O binary -j .text main "$WORK/unguided"
    if cmp -s "$WORK/guided" "$WORK/unguided"; then fail "the profile changed no code"; fi
}

use_clang() {
    need llvm-profdata
    use RBCC_CC clang
    use RBCC_CXX clang++
}
