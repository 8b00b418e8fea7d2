#!/usr/bin/env bats
# A wrapped compile does what the plain one does, for calls that are drawn at random.
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "${DRAWS:-300} draws show no difference, and few keep the root" {
    local name compilers=()
    need python3
    for name in gcc gcc-7 gcc-15 clang clang-9 clang-22 tcc gfortran; do
        need "$name"
        compilers+=("$name=$TOOL")
    done
    run -0 "$BATS_TEST_DIRNAME/differential" "${FIRST_DRAW:-1}" "${DRAWS:-300}" "${compilers[@]}"
    echo "# ${lines[-1]}" >&3
}
