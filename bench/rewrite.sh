# shellcheck shell=bash disable=SC2016 # The commands are for an inner shell.
# The rewriter on a large real program against debugedit, and against itself at a tenth of the size.
root=/srv/bench-01

python=$(compgen -c python3. | grep -m1 -xE 'python3\.[0-9]+d' || true)
if have debugedit "${python:-python3-dbg}"; then
    # Debian maps the program's build directory, so an absolute one of the same length is put back.
    sed "s|\./build-debug|$root|g" "$TOOL" >python
    fresh='cp --remove-destination python copy' # A new file, as a linker leaves.
    measure 20 sh -c "$fresh && rbpath rewrite --map $root=/usr/src/py copy" \
        ::: sh -c "$fresh && debugedit -i -b $root -d /usr/src/py copy" ::: sh -c "$fresh"
    row time "rewrite: debug python" "debugedit -i" 0.25x 0.45x
    row memory "rewrite: debug python, peak" "debugedit -i" 46 42
fi

# What the pass after a link mostly sees.
if have gcc debugedit; then
    # The search for digests reads the neighbours, so the large files stay out of reach.
    mkdir -p a/b/c && cd a/b/c || return
    echo 'int main(void) { return 0; }' >small.c
    gcc -g -fdebug-prefix-map="$PWD=$root" -c small.c
    fresh='cp --remove-destination small.o copy'
    measure 500 sh -c "$fresh && rbpath rewrite --map $root=/usr/src/py copy" \
        ::: sh -c "$fresh && debugedit -i -b $root -d /usr/src/py copy" ::: sh -c "$fresh && :"
    row time "rewrite: one small object" "debugedit -i" 1x 4.23x
    # shellcheck disable=SC2154 # bench/run sets $bench.
    make -s -j"$(nproc)" -C "$bench/.." static BUILD="$BUILD"
    measure 500 sh -c "$fresh && \$0 rewrite --map $root=/usr/src/py copy" "$BUILD/static/bin/rbpath-full" \
        ::: sh -c "$fresh && debugedit -i -b $root -d /usr/src/py copy" ::: sh -c "$fresh && :"
    row time "rewrite: small object, static" "debugedit -i" 1x 0.95x
fi

# sample COUNT FILE: a library with so many types, each with strings of its own.
sample() {
    seq "$1" | sed 's/.*/struct type& { int first&; long second&; };/' >sample.c
    gcc -g -fno-eliminate-unused-debug-types -fdebug-prefix-map="$PWD=$root" -shared sample.c -o "$2"
}
have gcc || return 0
sample 20000 small
sample 200000 large
# Each side starts eleven processes, so that the base takes their cost off.
ten='for i in 0 1 2 3 4 5 6 7 8 9; do rbpath "$@" || exit; done'
measure 10 sh -c "rbpath rewrite --map $root=. -o out large && $ten" sh --version \
    ::: sh -c "rbpath --version && $ten" sh rewrite --map "$root=." -o out small \
    ::: sh -c "rbpath --version && $ten" sh --version
row time "rewrite: ten times the size" "ten small files" 1.25x 0.99x
