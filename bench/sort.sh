# shellcheck shell=bash disable=SC2016 # The commands are for an inner shell.
# Sorting a source like perf's pmu-events.c, against compiling it, and against itself at ten times the size.

# events ROWS: 27 tables, whose rows come in blocks of one topic. 500 rows a table make 4 MB, with as many
# distinct strings as the real file has.
events() {
    awk -v rows="$1" 'BEGIN {
        print "struct pmu_event { const char *name, *event, *desc, *topic, *long_desc, *more[9]; };"
        text = "Counts the cycles in which a request of this kind waits for the unit"
        for (table = 0; table < 27; table++) {
            printf "struct pmu_event pme_cpu%d[] = {\n", table * 10 % 27
            for (row = 0; row < rows; row++) {
                printf "{\n\t.name = \"unit%d.event%d\",\n", table % 7, row
                printf "\t.event = \"umask=0x%x,period=2000003,event=0x%x\",\n", row % 16, row / 16
                printf "\t.desc = \"%s %d\",\n\t.topic = \"topic %d\",\n", text, row, int(row / 50) * 7919 % 1009
                printf "\t.long_desc = \"%s, or for another one: %d\",\n},\n", text, row + table * rows
            }
            print "{\n\t.name = 0,\n},\n};"
        }
    }'
}

have gcc || return 0
events 500 >small.c
events 5000 >large.c
measure 10 rbpath sort -o out.c small.c ::: gcc -c small.c
row time "sort: 4 MB source" "gcc -c" 0.1x 0.12x

# Each side starts eleven processes, so that the base takes their cost off.
ten='for i in 0 1 2 3 4 5 6 7 8 9; do rbpath "$@" || exit; done'
measure 6 sh -c "rbpath sort -o out.c large.c && $ten" sh --version \
    ::: sh -c "rbpath --version && $ten" sh sort -o out.c small.c \
    ::: sh -c "rbpath --version && $ten" sh --version
row time "sort: ten times the size" "ten small files" 1.25x 1.28x
