# `./gate` passes. Without the line `pin = all` in .rbcc.conf it fails, and prints the pins that this build needs.
PREFIX = /usr/local
DATADIR = $(PREFIX)/share/where
CFLAGS = -g3

where: main.c where.h
	$(CC) $(CFLAGS) -DDATADIR='"$(DATADIR)"' "$(CURDIR)/$<" -o $@

install: where
	install -D where "$(DESTDIR)$(PREFIX)/bin/where"

dist:
	$(MAKE) install DESTDIR=stage
	mkdir -p dist
	tar -C stage -czf dist/where.tar.gz .

clean:
	rm -rf where stage dist

.PHONY: install dist clean
