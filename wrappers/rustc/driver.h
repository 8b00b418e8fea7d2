/* The driver for rustc. cargo finds it on PATH, behind any RUSTC_WRAPPER, and so needs no driver of its own.
 */
#ifndef RBCC_RUSTC_DRIVER_H
#define RBCC_RUSTC_DRIVER_H

#include "wrappers/tool/role.h"

extern const struct driver rustc_driver;

#endif
