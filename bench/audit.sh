# shellcheck shell=bash
# rbpath audit against ripgrep, which looks for one spelling and opens no container.
absent=/srv/builder/project-1.0

# Both sides exit 1 in normal use, which measure takes for a failure.
searched=(sh -c '"$@" 2>/dev/null; [ $? -le 1 ]' sh)

have gcc rg || return 0
toolchain=("$(dirname "$(gcc -print-libgcc-file-name)")")
if have clang; then
    mapfile -t -O 1 toolchain < <(ldd "$TOOL" | awk '/libLLVM|libclang/ {print $3}' | xargs -r realpath)
fi
size=$(du -cm "${toolchain[@]}" | awk 'END {print $1}')

measure 30 "${searched[@]}" rbpath audit --root $absent "${toolchain[@]}" ::: \
    "${searched[@]}" rg -uuu -lF $absent "${toolchain[@]}"
row time "audit: gcc and LLVM" "rg -uuu -lF" 0.6x 0.60x
measure 10 "${searched[@]}" rbpath audit "${toolchain[@]}" ::: "${searched[@]}" rg -uuu -lF $absent "${toolchain[@]}"
row time "audit: the same without --root" "rg -uuu -lF" 0.7x 0.79x

# Real binaries, and zeros that take no room on disk.
have zstd || return 0
truncate -s "$((4096 - size))M" zeros
tar -cPf - zeros "${toolchain[@]}" | zstd -q -1 -o package.tar.zst
measure 5 rbpath audit --root $absent package.tar.zst ::: zstd -qt package.tar.zst
row memory "audit: 4 GB package" "zstd -t" 256 82
