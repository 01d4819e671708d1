// Only IR that was written by hand can break this rule.
// RUN: not toyc-ch4 %s 2>&1 | FileCheck %s
// CHECK: error: shape <2> is no reduction of shape <2>
toy.func @main() {
  %0 = toy.constant dense<1.0> : tensor<2xf64>
  %1 = toy.constant dense<1.0> : tensor<f64>
  %2 = toy.keep_dims %0, %0, %1 : (tensor<2xf64>, tensor<2xf64>, tensor<f64>) -> tensor<*xf64>
  toy.return
}
