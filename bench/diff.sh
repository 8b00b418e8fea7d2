# shellcheck shell=bash
# rbpath diff against diffoscope, on two packages that differ in one small program.
have gcc dpkg-deb diffoscope || return 0
differing=(sh -c '"$@" >/dev/null 2>&1; [ $? = 1 ]' sh)

for side in one two; do
    mkdir -p "$side"/tree/{DEBIAN,usr/bin,usr/lib}
    printf '%s\n' 'Package: sample' 'Version: 1' 'Architecture: all' 'Maintainer: none' 'Description: none' \
        >"$side/tree/DEBIAN/control"
    cp -R "$(dirname "$(gcc -print-libgcc-file-name)")" "$side/tree/usr/lib/gcc"
    echo 'int main(void) { return *__FILE__; }' >"$side/main.c"
    (cd "$side" && gcc -g "$PWD/main.c" -o tree/usr/bin/main)
    SOURCE_DATE_EPOCH=1 dpkg-deb -Zgzip -z1 -b "$side/tree" "$side.deb" >/dev/null
done
measure 5 "${differing[@]}" rbpath diff one.deb two.deb ::: "${differing[@]}" diffoscope one.deb two.deb
row time "diff: packages of $(($(stat -c %s one.deb) >> 20)) MB" diffoscope 1x

# Many small members that all differ.
for side in one two; do
    mkdir "$side/many"
    (cd "$side/many" && seq 50000 | awk -v side="$side" '{print "prefix=/build/" side "/x/" $1 >($1 ".pc"); close($1 ".pc")}')
    tar -C "$side" --sort=name --mtime=@0 -cf "$side.tar" many
done
measure 5 "${differing[@]}" rbpath diff one.tar two.tar ::: tar -df one.tar -C one --exclude='*'
row memory "diff: 50,000 differing members" "tar -d" 100
