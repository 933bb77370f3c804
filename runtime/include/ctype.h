/* picolibc's classes of characters as inline comparisons. For C++ it would insist on a table. */
#include <sys/cdefs.h>

#ifndef _PICOLIBC_CTYPE_SMALL
#define _PICOLIBC_CTYPE_SMALL 1
#endif
#pragma push_macro("__cplusplus")
#undef __cplusplus
#include_next <ctype.h>
#pragma pop_macro("__cplusplus")
