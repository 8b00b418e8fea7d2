/* The version of this release. */
#ifndef RBCC_VERSION_H
#define RBCC_VERSION_H

#define RBCC_VERSION "0.3.0"

#endif
