# shellcheck shell=bash disable=SC2154 # bench/run sets $bench.
# A whole wrapped call, against the same tool alone, which leaves the paths in.
cp "$bench"/../examples/calc/{Makefile,parser.y,scanner.l} .
parser=(-d -o "$PWD/parser.c" "$PWD/parser.y")

if have bison-3.0.4; then
    measure 30 RBCC_BISON="$TOOL" rbbison "${parser[@]}" ::: "$TOOL" "${parser[@]}"
    row time "rbbison, emulated" "bison 3.0.4" 1.5x 1.26x
fi
if have flex; then
    measure 60 rbflex -o "$PWD/scanner.c" "$PWD/scanner.l" ::: flex -o "$PWD/scanner.c" "$PWD/scanner.l"
    row time rbflex flex 1.5x 1.31x
fi
