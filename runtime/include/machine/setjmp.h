/* `dagsmith cc` works out the size from the description. See jumps.ll. */
typedef void *jmp_buf[__DAGSMITH_JMP_BUF_WORDS];
