# CC=rbcc meson setup build && ninja -C build
project('greet', 'c')

greet = shared_library('greet', 'greet.c')
executable('hello', 'main.c', link_with: greet)
