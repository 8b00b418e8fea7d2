/* The version of this release. */
#ifndef RBCC_VERSION_H
#define RBCC_VERSION_H

#define RBCC_VERSION "0.4.0"

#endif
