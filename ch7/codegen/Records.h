// The device's half of the record buffer, through which kernels print and fail.
#pragma once

#include "ch6/codegen/Translator.h"
#include "ch7/codegen/DeviceModule.h"

namespace toy {

/// Translates a call to the run-time library into code that appends a record of it.
void translateToRecord(Translator &t, Operation &op, std::vector<DeviceCall> &calls);

} // namespace toy
