# RBCC_BISON=/opt/bison-3.0.4/bin/bison make
# bison before 3.7 has no --file-prefix-map, and writes these paths into #line and the header's include guard.
CC = rbcc
BISON = rbbison
CFLAGS = -g3

nesting: nesting.c nesting.h depth.h
	$(CC) $(CFLAGS) "$(CURDIR)/$<" -o $@

%.c %.h: %.y
	$(BISON) -d -o "$(CURDIR)/$*.c" "$(CURDIR)/$<"

# The generated source stays, for the debugger.
.SECONDARY:
