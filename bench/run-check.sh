# shellcheck shell=bash
# What the closing check costs after a build that does nothing.
have make || return 0
for folder in {1..500}; do
    mkdir "$folder"
    touch "$folder"/{1..25}.{c,h,o,data}
done
# No file is newer, so find prints nothing.
echo 'all: ; @:' >Makefile
measure 20 rbpath run -- make ::: sh -c 'make && exec find . -newer Makefile' ::: make
row time "run: a no-op make, 50,000 files" "find -newer" 1x 0.80x
