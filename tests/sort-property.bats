#!/usr/bin/env bats
# Random tables, sorted by each route, against sort(1). SORT_SEED picks others.
source "$BATS_TEST_DIRNAME/sort.bash"

# random_tables SEED: table.c, which prints twenty tables, and `rows`, which is what it prints.
random_tables() {
    awk -v state="$(($1 % 100000 * 7919 + 1))" '
        function below(limit) { return (state = state * 16807 % 2147483647) % limit }
        function pick(choices,    list) { return list[below(split(choices, list, "|")) + 1] }
        function gap() { return pick(" |\n|\r\n|\t| /* }, { \" */ | // it'\''s }, {\n| \\\n") }
        BEGIN {
            print "struct row { short rank; const char *name, *note; int serial; };"
            for (t = 10; t < 30; t++) {
                print pick("static |const |") "struct row table" t "[] = {"
                for (count = below(t % 10 ? 12 : 150); count--;) {
                    name = pick("a|b|ab|B|}|{,|//|/*|\303\251") pick("|a|b| ")
                    rank = below(5) - 2
                    note = below(3) ? "note " below(9) : ""
                    literal = note ? "\"" note "\"" : 0
                    printf "%d|%s|%d|%s|%d\n", t, name, rank, note, ++serial >"rows"
                    if (below(2))
                        printf "{%d,%s\"%s\", %s, %d}", rank, gap(), name, literal, serial
                    else
                        printf "{.serial = %d, .note = %s,%s.name = \"\" \"%s\", .rank = %d,}", serial, literal, gap(), name, rank
                    printf "%s,%s", gap(), gap()
                }
                print pick("{0}|{0, 0},|{.name = 0}") "};"
                all = all "table" t ", "
            }
            print "const struct row *all[] = {" all "};"
        }' >table.c
    put show.c "$(head -n 1 table.c)" 'extern const struct row *all[];' 'int printf(const char *, ...);' \
        'int main(void) { for (int t = 0; t < 20; t++) for (const struct row *r = all[t]; r->name; r++)' \
        'printf("%d|%s|%d|%s|%d\n", t + 10, r->name, r->rank, r->note ? r->note : "", r->serial); }'
}

@test "every route gives the order of a stable sort, and alters no row" {
    local seed levels=(-O0 -O2 -Os) links=(-pie -no-pie)
    export RBCC_SORT='file=table.c table=^table\d+$ key=name+rank'
    for seed in $(seq "${SORT_SEED:=1}" $((SORT_SEED + 2))); do
        echo "seed $seed"
        random_tables "$seed"
        sort -s -t '|' -k 1,1n -k 2,2 -k 3,3n rows >expected
        gcc -g -fPIE "${levels[seed % 3]}" -c table.c show.c
        gcc "${links[seed % 2]}" table.o show.o -o linked
        ./linked | cmp - rows
        rbcc table.c show.o -o wrapped
        rbpath sort table.c table.o linked
        gcc -g table.c show.o -o from-source
        gcc table.o show.o -o from-object
        for program in linked wrapped from-source from-object; do
            "./$program" | diff - expected
        done
        rbpath sort --check table.c table.o linked from-source
    done
}
