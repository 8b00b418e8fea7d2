# shellcheck shell=bash
# Sourced by the suites on sorting.
source "$BATS_TEST_DIRNAME/helpers.bash"

# events SEED: tables as perf's old generator wrote them. The seed shuffles the tables, and the topics in each.
events() {
    awk -v seed="$1" '
        function shuffled(text, list,    count, i, j, held) {
            count = split(text, list, ",")
            for (i = count; seed && i > 1; i--) {
                state = state * 16807 % 2147483647
                held = list[i]; list[i] = list[j = state % i + 1]; list[j] = held
            }
            return count
        }
        BEGIN {
            state = seed * 7919
            print "#include \"events.h\""
            for (t = shuffled("zen,atom,core,test_cpu", tables); t; t--) {
                cpu = tables[5 - t]
                print "struct pmu_event pme_" cpu "[] = {"
                count = shuffled("memory,cache,cache misses,other,pipeline", topics)
                for (k = 1; k <= count; k++) {
                    row = "{\n\t%s = \"%s\",\n\t.desc = \"%s of %s }, {\",\n\t.topic = \"%s\",\n},\n"
                    printf row, ".name", "twin", "first " topics[k], cpu, topics[k]
                    printf row, ".metric_name", "ratio", "metric " topics[k], cpu, topics[k]
                    printf row, ".name", "twin", "another " topics[k], cpu, topics[k]
                }
                print "{\n\t.name = 0,\n},\n};"
            }
            print "struct pmu_events_map pmu_events_map[] = {"
            print "{\"z\", pme_zen},\n{\"t\", pme_test_cpu},\n{\"a\", pme_atom},\n{\"c\", pme_core},\n{0, 0},\n};"
        }'
}

# events_project SEED: pmu-events.c, and list.c, which prints its rows.
events_project() {
    put Makefile '# A build file marks the root.'
    put events.h 'struct pmu_event { const char *name, *event, *desc, *topic, *metric_name; };' \
        'struct pmu_events_map { const char *cpu; struct pmu_event *table; };' \
        'extern struct pmu_events_map pmu_events_map[];'
    put list.c '#include "events.h"' 'int printf(const char *, ...);' 'int main(void) {' \
        'for (struct pmu_events_map *map = pmu_events_map; map->table; map++)' \
        'for (struct pmu_event *row = map->table; row->topic; row++)' \
        'printf("%s %s: %s\n", map->cpu, row->name ? row->name : row->metric_name, row->desc); return 0; }'
    events "$1" >pmu-events.c
}

# What list.c must print. `cache misses` comes before `cache`, as cache-misses.json does before cache.json.
listing() {
    local cpu topic
    for cpu in zen test_cpu atom core; do
        for topic in 'cache misses' cache memory other pipeline; do
            printf "${cpu:0:1} %s $topic of $cpu }, {\n" 'twin: first' 'ratio: metric' 'twin: another'
        done
    done
}

# lists COMMAND...
lists() {
    equal "$("$@")" "$(listing)"
}

# table LINE...: table.c, with the type `struct row`.
table() {
    put table.c 'struct row { const char *name; int value; };' "$@"
}

# words ROWS [LINE]...: table.c with the array `words`, and show.c, which prints it up to a null name.
words() {
    table "struct row words[] = {$1};" "${@:2}"
    put show.c 'struct row { const char *name; int value; };' 'extern struct row words[];' \
        'int printf(const char *, ...);' 'int main(void) {' \
        'for (struct row *row = words; row->name; row++) printf("%s%d ", row->name, row->value); return 0; }'
}

sort_words() {
    rbpath sort --table '^words$' --key name "$@"
}

# untouched CAUSE COMMAND... FILE: it is refused, and the file stays as it was.
untouched() {
    cp "${!#}" "$WORK/before"
    refuses "$@" && cmp "${!#}" "$WORK/before"
}
