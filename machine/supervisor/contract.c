#include "machine/supervisor/contract.h"

#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

bool contract_order_holds(const struct pins *pins)
{
    (void)pins;
    return syscall(SYS_getdents64, CONTRACT_PROBE, NULL, 0) == 0;
}

bool contract_kernel_holds(const struct pins *pins)
{
    struct utsname names;
    (void)pins;
    uname(&names);
    return text_equal(names.release, CONTRACT_RELEASE) && text_equal(names.version, CONTRACT_VERSION);
}
