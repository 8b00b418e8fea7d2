# shellcheck shell=bash
# Helpers for the suites of rbpath rewrite --archives.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    export SOURCE_DATE_EPOCH=1700000000 TZ=UTC0
}

repack() {
    rbpath rewrite --archives "$@"
}

# kept CAUSE FILE: the file is refused by its name and with the cause, and stays as it is.
kept() {
    cp "$2" "$WORK/was"
    refuses "$1" repack "$2"
    contains "$(repack "$2" 2>&1)" "rbpath: $2: "
    cmp "$2" "$WORK/was"
}

# settled FILE...: a second run changes nothing.
settled() {
    run -0 repack --check "$@"
}

# describe DIRECTORY: all that an unpacked tree holds, but for dates, owners and the write bits of group and others.
describe() {
    chmod -R go-w "$1"
    (cd "$1" && find . -mindepth 1 ! -type d -printf '%p %y %m %n %l\n' -o -printf '%p %m\n' | sort &&
        find . -type f -exec cksum {} + | sort)
}
