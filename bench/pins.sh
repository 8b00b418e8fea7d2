# shellcheck shell=bash
# What --pin all and --record cost: a real configure and build, an empty command, listings, and single stops.
have gcc make autoconf git perl || return 0
unshare -Urm true || return 0
export SOURCE_DATE_EPOCH=1700000000
pinned=(rbpath run --pin all --)

mkdir project empty
cd project || return
# shellcheck disable=SC2154 # bench/run sets $bench.
cp -r "$bench"/../{common,formats,profile} .
put_configure() {
    echo 'AC_INIT([x], [1]) AC_PROG_CC AC_SYS_LARGEFILE'
    echo 'AC_CHECK_HEADERS([elf.h fcntl.h fts.h glob.h iconv.h poll.h pty.h sched.h zlib.h zstd.h])'
    echo 'AC_CHECK_FUNCS([fallocate memmem memrchr mkostemp pipe2 qsort_r renameat2 statx])'
    echo 'AC_CONFIG_FILES([Makefile]) AC_OUTPUT'
}
put_configure >configure.ac
# shellcheck disable=SC2016 # For make.
printf '%s\n' 'CFLAGS = @CFLAGS@ -D_GNU_SOURCE -iquote .' \
    'x.tar.gz: $(patsubst %.c,%.o,$(shell find common/base common/os common/project profile -name "*.c")); tar -czf $@ $^' >Makefile.in
autoconf && rm -r autom4te.cache
build=(sh -c "./configure -q && make -sB -j$(nproc)")
measure 5 "${pinned[@]}" "${build[@]}" ::: "${build[@]}"
row time "pins: configure and build" "the plain build" 1.05x 1.03x

rm -f ./*/*.o ./*/*/*.o x.tar.gz
git init -q && git add common formats profile configure* Makefile.in && git -c user.name=n -c user.email=n@example.org commit -qm sources
measure 5 rbpath run --pin all --artifact x.tar.gz --record ../record.json -- "${build[@]}" ::: "${build[@]}"
row time "record: configure and build" "the plain build" 1.15x 2.18x

cd ../empty || return
touch .rbcc.conf
measure 40 "${pinned[@]}" true ::: true
row time "pins: an empty command" true 30 33

# It lies outside the root, so that the closing check, which has a row of its own, does not walk it.
many=${PWD%/*}/many
mkdir "$many"
(cd "$many" && seq 100000 | xargs touch)
measure 20 "${pinned[@]}" ls -U "$many" ::: ls -U "$many"
row time "pins: ls -U of 100,000 files" "the same, plain" 2x 2.44x

# Each uname is one stop, which is answered at its end. 10 microseconds a stop are 100,000 stops a second.
stops=(perl -MPOSIX -e 'fork; fork; uname for 1 .. 12500; 1 while wait > 0')
measure 5 "${pinned[@]}" "${stops[@]}" ::: "${stops[@]}"
row time "pins: 50,000 stops" "the same, plain" 1000 1418

# shellcheck disable=SC2016 # For the inner shell.
peak='for i in $(seq $0); do ls / >/dev/null; done; awk "/VmHWM/ {print \$2 / 1024}" /proc/$PPID/status'
gauge "$("${pinned[@]}" sh -c "$peak" 10000)" "$("${pinned[@]}" sh -c "$peak" 3000)"
row memory "supervisor: 10,000 programs" "3,000" 1.1x 1.01x
