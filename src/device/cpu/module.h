/* Modules on the CPU: shared objects, loaded from memory. */
#ifndef DEVICE_CPU_MODULE_H
#define DEVICE_CPU_MODULE_H

#include "device/device.h"

heddle_status cpu_module_load(device *target, blob binary, device_module **module);
void cpu_module_unload(device *target, device_module *module);
heddle_status cpu_module_kernel(device *target, device_module *module, const char *name,
                                device_kernel *kernel);
heddle_status cpu_module_variable(device *target, device_module *module, const char *name,
                                  void **address);

#endif
