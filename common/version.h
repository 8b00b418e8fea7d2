#ifndef RBCC_VERSION_H
#define RBCC_VERSION_H

#define RBCC_VERSION "0.1.0"

#endif
