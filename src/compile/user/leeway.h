/* Arguments that differ from the kernel's parameters, but that a plain CUDA launch gets right: it
 * takes as many as the kernel has, and from each as many bytes as the parameter has. */
#ifndef COMPILE_USER_LEEWAY_H
#define COMPILE_USER_LEEWAY_H

#include "compile/user/probe.h"

/* Makes such arguments what the kernel takes, and warns of those that may be slips. It leaves all
 * other differences to signature_check. Quick enough for every frame. */
MUST_CHECK heddle_status leeway_apply(const kernel_probe *probe, launch_plan *plan,
                                      diagnostics *report, const char *node, const char *script);

#endif
