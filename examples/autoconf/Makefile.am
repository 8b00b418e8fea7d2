lib_LTLIBRARIES = libgreet.la
libgreet_la_SOURCES = greet.c greet.h

bin_PROGRAMS = hello
hello_SOURCES = main.c
hello_LDADD = libgreet.la
