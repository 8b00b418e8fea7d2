# shellcheck shell=bash disable=SC2154 # bench/run sets $bench.
# A whole build of this project, links included, against the same compiler with its flag set by hand.
have gcc make || return 0
cp -r "$bench"/../{Makefile,audit,cli,common,formats,machine,profile,release,rewriter,run,verify,wrappers} .

measure 10 make -sB -j"$(nproc)" CC='rbcc gcc' ::: make -sB -j"$(nproc)" CC="gcc -ffile-prefix-map=$PWD=."
row time "whole build of rbcc" "flag by hand" 1.02x
