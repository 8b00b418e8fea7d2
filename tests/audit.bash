# shellcheck shell=bash
# Shared by the suites of rbpath audit and rbpath verify.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    need jq
    put Makefile '# A build file marks the root.'
}

# report STATUS COMMAND ARGUMENT...: runs rbpath COMMAND with --json, and keeps the report for `field`.
report() {
    local code=0
    timeout 60 rbpath "$2" --json "${@:3}" >"$WORK/report" 2>"$WORK/messages" || code=$?
    ((code == $1)) || fail "rbpath ${*:2}: status $code, not $1" "$(cat "$WORK/report" "$WORK/messages")"
}

# field FILTER EXPECTED: several results are joined by spaces.
field() {
    equal "$(jq -r "[$1 | tostring] | join(\" \")" "$WORK/report")" "$2"
}

# finds KINDS ARGUMENT...: exactly these kinds, in alphabetical order, under $ROOT.
finds() {
    report 1 audit --root "$ROOT" "${@:2}" && field '[.findings[].kind] | unique[]' "$1"
}

# passes ARGUMENT...: not even a note.
passes() {
    report 0 audit --root "$ROOT" "$@" && field '.findings | length' 0
}

# gives_up CAUSE ARGUMENT...
gives_up() {
    report 2 audit --root "$ROOT" "${@:2}" && field .clean false && contains "$(<"$WORK/messages")" "$1"
}

# A program that prints the macro TEXT.
text_program() {
    put main.c 'int puts(const char *);' 'int main(void) { return puts(TEXT) < 0; }'
}

# verifies STATUS SCRIPT [OPTION]...
verifies() {
    report "$1" verify "${@:3}" -- sh -ec "$2"
}

# causes FILE KINDS: of a file that differs, in alphabetical order.
causes() {
    field "[.differences[] | select(.file == \"$1\").causes[].kind] | unique[]" "$2"
}

# Only unpacking shows the path in ./notes.gz.
hidden_leak() {
    { echo "$ROOT/x" && seq 500; } >notes
    gzip -nk notes
    lacks "$ROOT" notes.gz
}

# member NAME FILE
member() {
    finds other "$2" && field '.findings[].member' "$1"
}
