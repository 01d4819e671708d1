module {
  toy.func @main() {
    %0 = toy.constant dense<[[1.000000e+00, 2.000000e+00, 3.000000e+00], [4.000000e+00, 5.000000e+00, 6.000000e+00]]> : tensor<2x3xf64>
    %1 = toy.constant dense<1.000000e+00> : tensor<f64>
    %2 = toy.constant dense<4.000000e+00> : tensor<f64>
    %3 = toy.range %1, %2 : (tensor<f64>, tensor<f64>) -> tensor<3xf64>
    %4 = toy.constant dense<-1.000000e+00> : tensor<f64>
    %5 = toy.check_index %3, %4 {axis = 0} : (tensor<3xf64>, tensor<f64>) -> tensor<f64>
    %6 = toy.constant dense<0.000000e+00> : tensor<f64>
    %7 = toy.check_index %3, %6 {axis = 0} : (tensor<3xf64>, tensor<f64>) -> tensor<f64>
    %8 = toy.slice %3[%7] : tensor<3xf64> -> tensor<f64>
    %9 = toy.neg %8 : tensor<f64>
    %10 = toy.constant dense<2.500000e-01> : tensor<f64>
    %11 = toy.mul %9, %10 : tensor<f64>
    %12 = toy.update %3[%5] = %11 : tensor<3xf64> -> tensor<3xf64>
    %13 = toy.transpose(%0 : tensor<2x3xf64>) to tensor<3x2xf64>
    %14 = toy.matmul %13, %0 : (tensor<3x2xf64>, tensor<2x3xf64>) -> tensor<3x3xf64>
    %15 = toy.matmul %0, %12 : (tensor<2x3xf64>, tensor<3xf64>) -> tensor<2xf64>
    %16 = toy.constant dense<[2.000000e+00, 3.000000e+00]> : tensor<2xf64>
    toy.print %14, %15, %16 : tensor<3x3xf64>, tensor<2xf64>, tensor<2xf64>
    %17 = toy.sum %0 : (tensor<2x3xf64>) -> tensor<f64>
    %18 = toy.mean %0, %6 : (tensor<2x3xf64>, tensor<f64>) -> tensor<3xf64>
    %19 = toy.max %0, %1 : (tensor<2x3xf64>, tensor<f64>) -> tensor<2xf64>
    %20 = toy.min %0 : (tensor<2x3xf64>) -> tensor<f64>
    %21 = toy.constant dense<[[1.000000e+00, 2.000000e+00], [3.000000e+00, 4.000000e+00], [5.000000e+00, 6.000000e+00]]> : tensor<3x2xf64>
    %22 = toy.slice %21[%1:, :%1] : tensor<3x2xf64> -> tensor<2x1xf64>
    toy.print %17, %18, %19, %20, %22 : tensor<f64>, tensor<3xf64>, tensor<2xf64>, tensor<f64>, tensor<2x1xf64>
    %23 = toy.constant dense<3.000000e+00> : tensor<f64>
    %24 = toy.ones %23 : (tensor<f64>) -> tensor<3xf64>
    %25 = toy.mul %12, %24 : tensor<3xf64>
    %26 = toy.abs %25 : tensor<3xf64>
    %27 = toy.mul %25, %25 : tensor<3xf64>
    %28 = toy.sqrt %27 : tensor<3xf64>
    %29 = toy.exp %25 : tensor<3xf64>
    %30 = toy.log %27 : tensor<3xf64>
    %31 = toy.sin %25 : tensor<3xf64>
    %32 = toy.cos %25 : tensor<3xf64>
    %33 = toy.tanh %25 : tensor<3xf64>
    %34 = toy.floor %25 : tensor<3xf64>
    %35 = toy.constant dense<2.000000e+00> : tensor<f64>
    %36 = toy.mod %25, %35 : (tensor<3xf64>, tensor<f64>) -> tensor<3xf64>
    %37 = toy.stack %26, %28, %29, %30, %31, %32, %33, %34, %36 : (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>) -> tensor<9x3xf64>
    toy.print %37 : tensor<9x3xf64>
    %38 = toy.pow %25, %23 : (tensor<3xf64>, tensor<f64>) -> tensor<3xf64>
    %39 = toy.maximum %25, %1 : (tensor<3xf64>, tensor<f64>) -> tensor<3xf64>
    %40 = toy.minimum %25, %1 : (tensor<3xf64>, tensor<f64>) -> tensor<3xf64>
    %41 = toy.gt %25, %6 : (tensor<3xf64>, tensor<f64>) -> tensor<3xf64>
    %42 = toy.constant dense<9.000000e+00> : tensor<f64>
    %43 = toy.where %41, %25, %42 : (tensor<3xf64>, tensor<3xf64>, tensor<f64>) -> tensor<3xf64>
    %44 = toy.lt %25, %1 : (tensor<3xf64>, tensor<f64>) -> tensor<3xf64>
    %45 = toy.ge %25, %1 : (tensor<3xf64>, tensor<f64>) -> tensor<3xf64>
    %46 = toy.eq %25, %35 : (tensor<3xf64>, tensor<f64>) -> tensor<3xf64>
    %47 = toy.ne %25, %35 : (tensor<3xf64>, tensor<f64>) -> tensor<3xf64>
    %48 = toy.stack %38, %39, %40, %43, %44, %45, %46, %47 : (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>) -> tensor<8x3xf64>
    toy.print %48 : tensor<8x3xf64>
    %49 = toy.check_bound %6 : tensor<f64>
    %50 = toy.check_bound %35 : tensor<f64>
    %51 = toy.for %49, %50, %6 : (tensor<f64>, tensor<f64>, tensor<f64>) -> tensor<f64> {
    ^bb0(%arg0: tensor<f64>, %arg1: tensor<f64>):
      %52 = toy.check_window %25, %arg0, %35 {axis = 0} : (tensor<3xf64>, tensor<f64>, tensor<f64>) -> tensor<f64>
      %53 = toy.slice %25[%52 size %35] : tensor<3xf64> -> tensor<2xf64>
      toy.print %53 : tensor<2xf64>
      toy.yield %1 : tensor<f64>
    }
    %54 = toy.while %51 : (tensor<f64>) -> tensor<f64> {
    ^bb0(%arg2: tensor<f64>):
      %55 = toy.gt %arg2, %35 : tensor<f64>
      %56 = toy.not %55 : tensor<f64>
      %57 = toy.if %56 : (tensor<f64>) -> tensor<f64> {
        %58 = toy.constant dense<5.000000e+00> : tensor<f64>
        %59 = toy.lt %arg2, %58 : tensor<f64>
        %60 = toy.if %59 : (tensor<f64>) -> tensor<f64> {
          toy.yield %1 : tensor<f64>
        } else {
          toy.yield %6 : tensor<f64>
        }
        %61 = toy.truth %60 : tensor<f64>
        toy.yield %61 : tensor<f64>
      } else {
        toy.yield %6 : tensor<f64>
      }
      toy.condition %57, %arg2 : tensor<f64>, tensor<f64>
    } do {
    ^bb0(%arg3: tensor<f64>):
      %62 = toy.add %arg3, %1 : tensor<f64>
      toy.yield %62 : tensor<f64>
    }
    %63 = toy.constant dense<5.000000e+00> : tensor<f64>
    %64 = toy.generic_call @"factorial(<>)"(%63) : (tensor<f64>) -> tensor<f64>
    %65 = toy.zeros %63 : (tensor<f64>) -> tensor<5xf64>
    %66 = toy.update %65[%35:] = %25 : tensor<5xf64> -> tensor<5xf64>
    %67 = toy.check_seed %1 : tensor<f64>
    %68 = toy.random %67, %35 : (tensor<f64>, tensor<f64>) -> tensor<2xf64>
    %69 = toy.launch %25, %23 {callee = "spread(<3>)", grid = 1} : (tensor<3xf64>, tensor<f64>) -> tensor<3xf64>
    toy.print %54, %64, %66, %68, %69, %6 : tensor<f64>, tensor<f64>, tensor<5xf64>, tensor<2xf64>, tensor<3xf64>, tensor<f64>
    toy.save %0 {path = "saved.npy"} : tensor<2x3xf64>
    %70 = toy.load %35, %23 {path = "saved.npy"} : (tensor<f64>, tensor<f64>) -> tensor<2x3xf64>
    toy.print %70 : tensor<2x3xf64>
    %71 = toy.constant dense<7.000000e+00> : tensor<f64>
    toy.print %71 {text = ["guard  ", ""]} : tensor<f64>
    toy.return
  }
  toy.func private @"factorial(<>)"(%arg0: tensor<f64>) -> tensor<f64> {
    %0 = toy.constant dense<1.000000e+00> : tensor<f64>
    %1 = toy.le %arg0, %0 : tensor<f64>
    %2 = toy.if %1 : (tensor<f64>) -> tensor<f64> {
      toy.yield %0 : tensor<f64>
    } else {
      %3 = toy.sub %arg0, %0 : tensor<f64>
      %4 = toy.generic_call @"factorial(<>)"(%3) : (tensor<f64>) -> tensor<f64>
      %5 = toy.mul %arg0, %4 : tensor<f64>
      toy.yield %5 : tensor<f64>
    }
    toy.return %2 : tensor<f64>
  }
  toy.func private @"spread(<3>)"(%arg0: tensor<3xf64>) -> tensor<f64> attributes {target = "kernel"} {
    %0 = toy.constant dense<0.000000e+00> : tensor<f64>
    %1 = toy.thread %0 : tensor<f64>
    %2 = toy.check_index %arg0, %1 {axis = 0} : (tensor<3xf64>, tensor<f64>) -> tensor<f64>
    %3 = toy.slice %arg0[%2] : tensor<3xf64> -> tensor<f64>
    %4 = toy.constant dense<1.000000e+00> : tensor<f64>
    %5 = toy.add %3, %4 : tensor<f64>
    toy.return %5 : tensor<f64>
  }
}
