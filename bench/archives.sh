# shellcheck shell=bash
# shellcheck disable=SC2016 # Commands for another shell.
# rbpath rewrite --archives, against a plain copy, against gzip, and against itself at ten times the size.
have gcc python3 zip || return 0
export SOURCE_DATE_EPOCH=1700000000
repack=(rbpath rewrite --archives -q -o out)

# pack KIND COUNT SIZE FILE: so many members of that size, cut from a compiler, in no order.
pack() {
    python3 - "$(gcc -print-prog-name=cc1)" "$@" <<'END'
import io, random, sys, tarfile, zipfile
source, kind, count, size, name = open(sys.argv[1], "rb").read(), *sys.argv[2:]
random.seed(1)
with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) if kind == "zip" else tarfile.open(name, "w", format=tarfile.GNU_FORMAT) as out:
    for number in random.sample(range(int(count)), int(count)):
        start = random.randrange(len(source) - int(size))
        member, data = tarfile.TarInfo(f"tree/{number % 100}/{number}"), source[start:start + int(size)]
        member.size = len(data)
        out.writestr(member.name, data) if kind == "zip" else out.addfile(member, io.BytesIO(data))
END
}

pack zip 10000 8000 many.zip
measure 9 "${repack[@]}" many.zip ::: cp many.zip copy
row time "archives: zip of 10,000 members" cp 5x 10.96x

pack tar 400 100000 large.tar
gzip large.tar
measure 5 "${repack[@]}" large.tar.gz ::: sh -c 'gzip -d <large.tar.gz | gzip >copy'
row time "archives: tar.gz of 40 MB" "gzip -d | gzip" 1.1x 0.60x

pack tar 50000 100 some.tar
pack tar 500000 100 many.tar
measure 5 "${repack[@]}" many.tar ::: "${repack[@]}" some.tar
row time "archives: ten times the members" "50,000" 12x 8.05x
row memory "archives: 500,000 members" "50,000" 256 115
rm many.tar

# Both folders lie two levels down, so that neither is the other's neighbour.
mkdir -p {bare,full}/a/b/dist
pack tar 50 100000 one.tar
gzip one.tar
for number in {1..8}; do cp one.tar.gz "bare/a/b/dist/$number.tar.gz"; done
cp bare/a/b/dist/* full/a/b/dist
(cd full/a/b/dist && sha256sum ./*.gz >SHA256SUMS && for number in {1..40}; do seq 2000 >"notes-$number.txt"; done)
mv bare/a/b/dist bare/kept && mv full/a/b/dist full/kept
fresh='rm -rf $0/a/b/dist && cp -r $0/kept $0/a/b/dist && rbpath rewrite --archives -q $0/a/b/dist'
measure 10 sh -c "$fresh" full ::: sh -c "$fresh" bare
row time "archives: with sums and notes" "without them" 1.1x 1.03x
