# The table follows the order of the directory, which differs between file systems. `make CC=rbcc` sorts it, by the
# rule in .rbcc.conf. Add LIST='ls -r' to stand in for another file system.
LIST = ls -U
CFLAGS = -g -O2

units: main.c table.c
	$(CC) $(CFLAGS) $^ -o $@

table.c: generate $(wildcard kinds/*)
	cd kinds && ../generate $$($(LIST)) >../$@
