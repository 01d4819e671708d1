add_chapter(ch7 ch6
  Chapter7.cpp
  Explore.cpp
  codegen/DeviceModule.cpp
  codegen/Libdevice.cpp
  codegen/Ptx.cpp
  codegen/Records.cpp
  codegen/ThreadHeap.cpp
  inspect/KernelHandlers.cpp
  inspect/OffloadRemarks.cpp
  inspect/TargetPasses.cpp
  offload/Coherence.cpp
  offload/DeviceLimits.cpp
  offload/GpuOps.cpp
  offload/KernelBuilder.cpp
  offload/MatMulKernel.cpp
  offload/Offload.cpp
  offload/ReduceKernel.cpp
  offload/UpdateKernel.cpp
  runtime/CudaDevice.cpp
  runtime/GpuExports.cpp
  runtime/GpuRuntime.cpp
  runtime/ReplayRecords.cpp
  runtime/SimulatedBlock.cpp
  runtime/Simulator.cpp
  targets/CheckDeviceCode.cpp
  targets/InlineKernels.cpp
  targets/KernelOps.cpp
  targets/LaunchLoops.cpp
  targets/Sides.cpp
  targets/SplitSides.cpp
  targets/Targets.cpp
)

llvm_map_components_to_libnames(llvm_libraries NVPTX Linker BitReader)
target_link_libraries(toy-ch7 PUBLIC ${llvm_libraries})
