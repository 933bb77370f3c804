/* For ASCII. */
#ifndef __DAGSMITH_CTYPE_H
#define __DAGSMITH_CTYPE_H

static __inline__ int isdigit(int c) { return (unsigned)c - '0' < 10; }
static __inline__ int islower(int c) { return (unsigned)c - 'a' < 26; }
static __inline__ int isupper(int c) { return (unsigned)c - 'A' < 26; }
static __inline__ int isalpha(int c) { return islower(c) || isupper(c); }
static __inline__ int isalnum(int c) { return isalpha(c) || isdigit(c); }
static __inline__ int isxdigit(int c) { return isdigit(c) || ((unsigned)c | 0x20) - 'a' < 6; }
static __inline__ int isblank(int c) { return c == ' ' || c == '\t'; }
static __inline__ int isspace(int c) { return c == ' ' || (unsigned)c - '\t' < 5; }
static __inline__ int iscntrl(int c) { return (unsigned)c < ' ' || c == 0x7f; }
static __inline__ int isprint(int c) { return c >= ' ' && c <= '~'; }
static __inline__ int isgraph(int c) { return c > ' ' && c <= '~'; }
static __inline__ int ispunct(int c) { return isgraph(c) && !isalnum(c); }
static __inline__ int tolower(int c) { return isupper(c) ? c - 'A' + 'a' : c; }
static __inline__ int toupper(int c) { return islower(c) ? c - 'a' + 'A' : c; }

#endif
