# shellcheck shell=bash
# The old tools that tests use: where bootstrap puts them, and where the tests look.

TOOLCHAINS=${TOOLCHAINS:-${XDG_CACHE_HOME:-${HOME-}/.cache}/rbcc-toolchains}

# Name in tests; folder; program; conda-forge packages.
toolchain_table() {
    cat <<'END'
bison-3.0.4 bison-3.0.4 bison bison=3.0.4 m4
bison-3.4 bison-3.4 bison bison=3.4 m4
gcc-7 gcc-7 x86_64-conda_cos6-linux-gnu-gcc gxx_impl_linux-64=7.3.0
g++-7 gcc-7 x86_64-conda_cos6-linux-gnu-g++ gxx_impl_linux-64=7.3.0
gcc-15 gcc-15 x86_64-conda-linux-gnu-gcc gxx_impl_linux-64=15.2.0
gcc-16 gcc-16 x86_64-conda-linux-gnu-gcc gcc_impl_linux-64=16
clang-9 clang-9 clang clang=9.0.1
clang-22 clang-22 clang clang=22.1.0 clangxx=22.1.0 llvm-tools=22.1.0 compiler-rt=22.1.0
ccache-4.14 ccache-4.14 ccache ccache=4.14
actionlint actionlint actionlint actionlint
END
}

# Prints the path of an old tool, or of any other program on PATH. Fails if there is none.
find_tool() {
    local name folder program
    while read -r name folder program _; do
        if [[ $name == "$1" && -x $TOOLCHAINS/$folder/bin/$program ]]; then
            echo "$TOOLCHAINS/$folder/bin/$program"
            return
        fi
    done < <(toolchain_table)
    type -P "$1"
}
