# `./gate` passes. After `make clean`, `./gate DATADIR="$PWD/data"` fails: no wrapper changes a path that the program opens.
PREFIX = /usr/local
DATADIR = $(PREFIX)/share/where
CFLAGS = -g3

where: main.c where.h
	$(CC) $(CFLAGS) -DDATADIR='"$(DATADIR)"' "$(CURDIR)/$<" -o $@

install: where
	install -D where "$(DESTDIR)$(PREFIX)/bin/where"

clean:
	rm -rf where stage

.PHONY: install clean
