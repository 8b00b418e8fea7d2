# shellcheck shell=bash disable=SC2154 # bench/run sets $bench.
# What the closing check costs after a real build and after one that does nothing, and what a pin adds to a start.
have gcc make || return 0
mkdir project wide
cp -r "$bench"/../{Makefile,audit,cli,common,formats,machine,profile,release,rewriter,run,verify,wrappers} project
cd project || return
rbpath run -- make -s -j"$(nproc)"
# To touch every product makes the check read what it reads after a whole build.
mapfile -t products < <(find build -type f)
measure 5 rbpath run -- touch "${products[@]}" ::: make -sB -j"$(nproc)" BUILD=../plain
row time "run: the check of a whole build" "that build" 0.01x

cd ../wide || return
for folder in {1..500}; do
    mkdir "$folder"
    touch "$folder"/{1..25}.{c,h,o,data}
done
# No file is newer, so find prints nothing.
echo 'all: ; @:' >Makefile
measure 20 rbpath run -- make ::: sh -c 'make && exec find . -newer Makefile' ::: make
row time "run: a no-op make, 50,000 files" "find -newer" 1x

unshare -Urm true || return 0
cd 1 || return
measure 50 rbpath run --root . --pin path -- true ::: rbpath run --root . -- true
row time "run --pin path: an empty command" "run alone"
