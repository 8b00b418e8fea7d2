# shellcheck shell=bash disable=SC2016 # The commands are for an inner shell.
# The clean copy against git clone, and the root of a release's tools against tar. BENCH_TREE names another
# checkout to copy, such as the Linux sources.
have git gcc zstd || return 0
unshare -Urm true || return 0
export SOURCE_DATE_EPOCH=1700000000
commit() { git init -q && git add -A && git -c gc.auto=0 -c user.name=n -c user.email=n@example.org commit -qm sources && git repack -adq; }

here=$PWD
if [[ -z ${BENCH_TREE-} ]]; then
    mkdir tree
    (cd tree && cp -R /usr/include . && touch .rbcc.conf && commit)
fi
cd "${BENCH_TREE:-tree}" || return
# Each side removes its copy again.
measure 5 rbpath run --pin source --artifact bench-mark -- touch bench-mark ::: sh -c 'git clone -q . $0 && rm -rf $0' "$here/clone"
row time "source: the clean copy" "git clone" 1.2x 0.97x
rm bench-mark

# The tools are removed after they are packed, so that they must come from the archive.
mkdir "$here/project" && cd "$here/project" || return
cp -R "$(dirname "$(gcc -print-libgcc-file-name)")" "$here/kit"
touch .rbcc.conf && commit
build=(sh -c 'head -qc 1 $0/cc1* $0/lto1 $0/*.a $0/include/*.h >out' "$here/kit")
HOME=/nonexistent RBCC_TOOL_DIRS=$here/kit rbpath run --pin all --artifact out --record ../record.json --tools ../tools.tar.zst -- "${build[@]}"
rm -r "$here/kit"
measure 5 HOME=/nonexistent rbpath verify --against ../record.json --tools ../tools.tar.zst -- "${build[@]}" \
    ::: sh -c 'mkdir $0 && tar -C $0 -xf ../tools.tar.zst && rm -rf $0' "$here/root"
row time "tools: the root from an archive" "tar -x" 1.5x 1.34x
