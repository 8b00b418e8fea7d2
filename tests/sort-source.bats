#!/usr/bin/env bats
# rbpath sort on C sources.
source "$BATS_TEST_DIRNAME/sort.bash"

# becomes BEFORE AFTER OPTION...: for the array t, after the type `struct row`.
becomes() {
    table "$1"
    rbpath sort --table '^t' "${@:3}" table.c >/dev/null
    equal "$(tail -n +2 table.c)" "$2"
}

# rows_become TYPE BEFORE AFTER OPTION...
rows_become() {
    becomes "$1 t[] = {$2};" "$1 t[] = {$3};" "${@:4}"
}

# keeps_last TYPE ROWS TERMINATOR: it may be refused, but it must not move.
keeps_last() {
    table "$1 t[] = {$2, $3};"
    run -0 rbpath sort --table '^t' --key 1 table.c
    equal "$output" 'table.c: 1 table sorted'
    holds ", $3};" table.c
}

@test "two orders of perf's tables become one text, in the order of a generator that sorts" {
    events_project 1
    events 2 >other.c
    run ! cmp -s pmu-events.c other.c
    run -0 rbpath sort pmu-events.c other.c
    equal "$output" $'pmu-events.c: 4 tables sorted\nother.c: 4 tables sorted'
    cmp pmu-events.c other.c
    equal "$(grep -oP 'pme_\w+(?=\[)' other.c | xargs)" 'pme_atom pme_core pme_zen pme_test_cpu'
    gcc pmu-events.c list.c -o list
    lists ./list
}

@test "perf's newer format passes unchanged" {
    { events 1 && echo 'const struct pmu_events_table *find(void);'; } >pmu-events.c
    cp pmu-events.c before
    run -0 rbpath sort pmu-events.c
    contains "$output" 'no table to sort'
    cmp pmu-events.c before
}

@test "--check and -o leave the input alone, and a sorted file is not written again" {
    events 1 >in.c
    run -1 rbpath sort --check in.c
    contains "$output" 'would be sorted'
    rbpath sort -o out.c in.c
    rbpath sort -o - in.c | cmp - out.c
    events 1 | cmp - in.c
    run -0 rbpath sort --check out.c
    touch -d @1000 out.c
    rbpath sort out.c
    equal "$(stat -c %Y out.c)" 1000
}

@test "a source keeps its mode and its links" {
    events 1 >in.c
    chmod 640 in.c
    ln in.c hard.c
    ln -s in.c soft.c
    rbpath sort soft.c
    [[ -L soft.c && in.c -ef hard.c ]]
    equal "$(stat -c %a in.c)" 640
    rbpath sort --check hard.c
}

@test "a byte order mark and CRLF stay" {
    local form='\xef\xbb\xbfchar *t[] = {\r\n  "%s", // %s\r\n  "%s", // %s\r\n  0\r\n};\r\n'
    # shellcheck disable=SC2059 # One form for both texts.
    printf "$form" b B a A >t.c && printf "$form" a A b B >expected
    rbpath sort --table '^t$' --key 1 t.c
    cmp t.c expected
}

@test "braces in strings, characters and comments are not rows" {
    local a='{"a\"}, {", 1 /* }, */}' b="{\"b\\\\\", '}'}" c='{R"x(c"},)x", (1, 2)}'
    rows_become 'struct row' "$c, $b, $a" "$a, $b, $c" --key name
}

@test "comments above and beside a row move with it" {
    rows_become 'struct row' $'\n/* B */\n{"b"}, // b\n{"a"} // a\n' $'\n{"a"}, // a\n/* B */\n{"b"} // b\n' --key name
}

@test "keys are compared by value, one after another" {
    rows_become 'char *' '"\x63", "a" "z", "\142", "a"' '"a", "a" "z", "\142", "\x63"' --key 1
    rows_become int "10, 'A', 0x9, -2, 010, -30, 3u" "-30, -2, 3u, 010, 0x9, 10, 'A'" --key 1
    rows_become 'struct row' '{"b", 1}, {.value = 2, .name = "a"}, {"a", 1}' \
        '{"a", 1}, {"b", 1}, {.value = 2, .name = "a"}' --key value,name
}

@test "the terminator is guessed, or given" {
    rows_become 'struct row' '{"b"}, {"a"}, {}' '{"a"}, {"b"}, {}' --key name
    rows_become 'struct row' '{"b"}, {"a"}, {NULL, 7}' '{"a"}, {"b"}, {NULL, 7}' --key name
    rows_become int '2, 1, -1' '1, 2, -1' --key 1
    rows_become 'char *' '"z", "y", "end"' '"y", "z", "end"' --key 1 --end last
    rows_become int '2, 1, 0' '0, 1, 2' --key 1 --end none
}

@test "a terminator of nested or floating zeros stays last" {
    keeps_last 'struct { int key, pair[2]; }' '{5, {1, 2}}, {3, {1, 2}}' '{0, {0, 0}}'
    keeps_last 'struct { int key; double weight; }' '{5, 1.5}, {3, 2.5}' '{0, 0.0}'
}

@test "a terminator with a null key stays last" {
    keeps_last 'struct row' '{"b", 1}, {"a", 2}' '{NULL, -1}'
    keeps_last 'struct row' '{(char *)"b", 1}, {(char *)"a", 2}' '{NULL, 7}'
    keeps_last 'struct row' '{"b", 1}, {"a", 2}' '{NULL, 7}, {0}'
    table 'struct { int key; char *text; } t[] = {{5, "a"}, {3, "b"}, {0, "unknown"}};'
    untouched 'may be a terminator' rbpath sort --table '^t' --key 1 table.c
}

@test "a row that starts with -1 is not pinned before a terminator of zeros" {
    table 'struct { int rank; char *name; } t[] = {{2, "b"}, {-1, "a"}, {0}};'
    rbpath sort --table '^t' --key name table.c
    holds '{{-1, "a"}, {2, "b"}, {0}}' table.c
}

@test "tables change places only on request" {
    local a='int ta[] = {1};' b='int tb[] = {1};'
    becomes "$b $a" "$b $a" --key 1
    becomes "$b $a" "$a $b" --key 1 --order-tables
    table "$b int between; $a"
    untouched 'something else is declared' rbpath sort --table '^t' --key 1 --order-tables table.c
}

@test "rows that cannot safely move are refused" {
    local cause rows
    while IFS='|' read -r cause rows; do
        words "$(printf '%b' "$rows")"
        untouched "$cause" sort_words table.c
    done <<'END'
preprocessor directive|{"b"},\n#ifdef A\n{"a"},\n#endif\n{0}
__LINE__|{"b", __LINE__}, {"a"}
its own index|[0] = {"b"}, [1] = {"a"}
not one pair of braces|"b", 1, "a", 2
not one pair of braces|ROW("b"), ROW("a")
row 2 is blank|{"b"}, {0}, {"a"}, {0}
do not match|{"b"}, {"a"
END
    words '{"b"}, {"a"}, {0}' 'struct row *second = &words[1];'
    untouched 'by its number' sort_words table.c
}

@test "a pointer to a row that an enum picks is refused" {
    words '{"b"}, {"a"}, {0}' 'enum { B, A };' 'struct row *second = &words[A];'
    untouched words sort_words table.c
}

@test "mistakes in a rule are named" {
    words '{"b"}, {"a"}'
    untouched "no row has the field 'nmae'" rbpath sort --table words --key nmae table.c
    run -2 rbpath sort --table wrods --key name table.c
    contains "$output" "no table has a name that matches 'wrods'"
    untouched "pattern '('" rbpath sort --table '(' --key name table.c
    untouched 'a rule needs --table' rbpath sort --key name table.c
    untouched 'expected last or none' sort_words --end first table.c
    untouched 'for a source, use --key' rbpath sort --table words --row-size 16 --key-offset 0 table.c
    untouched "'kye=name' is not" rbpath sort --rule 'table=words kye=name' table.c
}

@test "a refused file does not stop the others" {
    events 1 >good.c
    printf '\xff\xfei\0n\0t\0' >wide.c
    run -2 rbpath sort wide.c good.c
    contains "$output" UTF-16
    rbpath sort --check good.c
}

@test "a key whose value needs arithmetic is refused" {
    local key
    for key in '(BASE)-1' '(unsigned char)-1' -1u "'ab'"; do
        table "enum { BASE = 10 }; struct { int key; } t[] = {{$key}, {2}};"
        untouched 'is no literal' rbpath sort --table '^t' --key 1 --end none table.c
    done
}
