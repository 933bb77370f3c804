#ifndef __DAGSMITH_MATH_H
#define __DAGSMITH_MATH_H

#define INFINITY __builtin_inff()
#define HUGE_VAL __builtin_inf()
#define NAN __builtin_nanf("")

#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define signbit(x) __builtin_signbit(x)

#ifdef __cplusplus
extern "C" {
#endif

double fabs(double);
double floor(double);
double ceil(double);
double trunc(double);
double round(double);
double roundeven(double);
double rint(double);
double nearbyint(double);
double sqrt(double);
double copysign(double, double);
double fmin(double, double);
double fmax(double, double);
double fmod(double, double);

float fabsf(float);
float floorf(float);
float ceilf(float);
float truncf(float);
float roundf(float);
float roundevenf(float);
float rintf(float);
float nearbyintf(float);
float sqrtf(float);
float copysignf(float, float);
float fminf(float, float);
float fmaxf(float, float);
float fmodf(float, float);

#ifdef __cplusplus
}
#endif

#endif
