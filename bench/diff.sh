# shellcheck shell=bash
# The memory of rbpath diff, on archives whose many small members all differ.
differing=(sh -c '"$@" >/dev/null 2>&1; [ $? = 1 ]' sh)

for side in one two; do
    mkdir -p "$side/many"
    (cd "$side/many" && seq 50000 | awk -v side="$side" '{print "prefix=/build/" side "/x/" $1 >($1 ".pc"); close($1 ".pc")}')
    tar -C "$side" --sort=name --mtime=@0 -cf "$side.tar" many
done
measure 5 "${differing[@]}" rbpath diff one.tar two.tar ::: tar -df one.tar -C one --exclude='*'
row memory "diff: 50,000 differing members" "tar -d" 100 29
