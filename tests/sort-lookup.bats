#!/usr/bin/env bats
# Programs that look keys up in a table. However they are built, a sort is refused or leaves every answer right.
source "$BATS_TEST_DIRNAME/sort.bash"

# lookup_sources SEED QUALIFIER: table.c with a few random rows, find.c, and both in one as whole.c.
lookup_sources() {
    local key rows='' type='struct row { int key, value; };'
    RANDOM=$1 keys=()
    for key in 443 $((RANDOM % 50 + 100)) 22 $((RANDOM % 50 + 200)); do
        keys+=("$key")
        rows+="{$key, $((key * 3))}, "
    done
    put table.c "$type" "$2 struct row ports[4] = {$rows};"
    put find.c "$type" "extern $2 struct row ports[4];" 'int printf(const char *, ...), atoi(const char *);' \
        '__attribute__((noinline)) const struct row *find(int key)' \
        '{ for (int i = 0; i < 4; i++) if (ports[i].key == key) return &ports[i]; return 0; }' \
        'int main(int n, char **v) { while (--n) printf("%d ", find(atoi(*++v))->value / 3); return 0; }'
    cat table.c <(tail -n +3 find.c) >whole.c
}

# sort_lookup COMMAND...: builds, sorts, and counts the outcome in $sorted or $refused.
sort_lookup() {
    echo "$*"
    "$@" -o lookup
    if rbpath sort --table '^ports$' --row-size 8 --key-offset 0:i32 --end none lookup 2>said; then
        sorted=$((sorted + 1))
    else
        holds 'sort the source instead' said
        refused=$((refused + 1))
    fi
    equal "$(./lookup "${keys[@]}")" "${keys[*]} "
}

sort_every_way() {
    local level place lto sources seed=${SORT_SEED:-1} qualifiers=(const '') debug=(-g -g -g0)
    sorted=0 refused=0
    for level in -O0 -O1 -O2 -O3 -Os; do
        for place in '-fPIE -pie' '-fno-PIE -no-pie'; do
            for lto in -fno-lto "${@:2}"; do
                lookup_sources $((++seed)) "${qualifiers[seed / 3 % 2]}"
                for sources in whole.c 'table.c find.c'; do
                    # shellcheck disable=SC2086 # Lists of words.
                    sort_lookup "$1" "${debug[seed % 3]}" $level $place $lto $sources
                done
            done
        done
    done
    ((sorted > 3 && refused > 10))
}

@test "with gcc, every sort of a lookup table is refused or right" {
    sort_every_way gcc -flto
}

@test "with clang, every sort of a lookup table is refused or right" {
    need clang ld.lld
    sort_every_way clang '-flto -fuse-ld=lld' '-flto=thin -fuse-ld=lld'
}
