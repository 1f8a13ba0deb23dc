#include <onnxpare/base.h>

const char *pare_version(void)
{
    return PACKAGE_VERSION;
}
