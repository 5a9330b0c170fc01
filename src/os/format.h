/* Lets the compiler check the arguments of a function that formats like printf(). */
#ifndef FV_OS_FORMAT_H
#define FV_OS_FORMAT_H

/* To gcc for Windows, "printf" means Microsoft's dialect. Fovea links MinGW's, which is C11's. */
#if defined(_WIN32) && !defined(__clang__)
#define PRINTF(format_arg, first_arg) __attribute__((format(gnu_printf, format_arg, first_arg)))
#else
#define PRINTF(format_arg, first_arg) __attribute__((format(printf, format_arg, first_arg)))
#endif

#endif
