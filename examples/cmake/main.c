#include "greet.h"

int main(void)
{
    greet(__FILE__);
    return 0;
}
