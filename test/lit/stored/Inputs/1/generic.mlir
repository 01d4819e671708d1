module {
  toy.func private @side() -> tensor<*xf64> attributes {device_overload = "side.device"} {
    %0 = toy.constant dense<0.000000e+00> : tensor<f64>
    toy.return %0 : tensor<f64>
  }
  toy.func private @side.device() -> tensor<*xf64> attributes {target = "device"} {
    %0 = toy.constant dense<1.000000e+00> : tensor<f64>
    toy.return %0 : tensor<f64>
  }
  toy.func private @shift(%arg0: tensor<*xf64>) -> tensor<*xf64> attributes {target = "host device"} {
    %0 = toy.generic_call @side() : () -> tensor<*xf64>
    %1 = toy.add %arg0, %0 : tensor<*xf64>
    toy.return %1 : tensor<*xf64>
  }
  toy.func private @spread(%arg0: tensor<*xf64>) -> tensor<*xf64> attributes {target = "kernel"} {
    %0 = toy.constant dense<0.000000e+00> : tensor<f64>
    %1 = toy.thread %0 : (tensor<f64>) -> tensor<*xf64>
    %2 = toy.check_index %arg0, %1 {axis = 0} : tensor<*xf64>
    %3 = toy.slice %arg0[%2] : tensor<*xf64> -> tensor<*xf64>
    %4 = toy.generic_call @shift(%3) : (tensor<*xf64>) -> tensor<*xf64>
    toy.return %4 : tensor<*xf64>
  }
  toy.func private @pad(%arg0: tensor<*xf64>, %arg1: tensor<*xf64>) -> tensor<*xf64> {
    %0 = toy.constant dense<0.000000e+00> : tensor<f64>
    %1 = toy.dim %arg0, %0 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %2 = toy.add %1, %arg1 : tensor<*xf64>
    %3 = toy.zeros %2 : tensor<*xf64>
    %4 = toy.update %3[%arg1:] = %arg0 : tensor<*xf64> -> tensor<*xf64>
    toy.return %4 : tensor<*xf64>
  }
  toy.func private @factorial(%arg0: tensor<*xf64>) -> tensor<*xf64> {
    %0 = toy.constant dense<1.000000e+00> : tensor<f64>
    %1 = toy.le %arg0, %0 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    toy.if %1 : (tensor<*xf64>) -> () {
      %2 = toy.constant dense<1.000000e+00> : tensor<f64>
      toy.return %2 : tensor<f64>
    } else {
      toy.yield
    }
    %3 = toy.constant dense<1.000000e+00> : tensor<f64>
    %4 = toy.sub %arg0, %3 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %5 = toy.generic_call @factorial(%4) : (tensor<*xf64>) -> tensor<*xf64>
    %6 = toy.mul %arg0, %5 : tensor<*xf64>
    toy.return %6 : tensor<*xf64>
  }
  toy.func @main() {
    %0 = toy.struct_constant [dense<7.000000e+00> : tensor<f64>] : !toy.named_struct<"Guard" {id: tensor<*xf64>} destructor @"~Guard">
    %1 = toy.constant dense<[1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00, 5.000000e+00, 6.000000e+00]> : tensor<6xf64>
    %2 = toy.reshape(%1 : tensor<6xf64>) to tensor<2x3xf64>
    %3 = toy.struct_constant [dense<1.000000e+00> : tensor<f64>, dense<[2.000000e+00, 3.000000e+00]> : tensor<2xf64>] : !toy.struct<tensor<*xf64>, tensor<*xf64>>
    %4 = toy.constant dense<1.000000e+00> : tensor<f64>
    %5 = toy.constant dense<4.000000e+00> : tensor<f64>
    %6 = toy.range %4, %5 : (tensor<f64>, tensor<f64>) -> tensor<*xf64>
    %7 = toy.struct_make %2, %6 : (tensor<2x3xf64>, tensor<*xf64>) -> !toy.struct<tensor<*xf64>, tensor<*xf64>>
    %8 = toy.struct_access %7[1] : !toy.struct<tensor<*xf64>, tensor<*xf64>> -> tensor<*xf64>
    %9 = toy.constant dense<-1.000000e+00> : tensor<f64>
    %10 = toy.check_index %8, %9 {axis = 0} : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %11 = toy.struct_access %7[1] : !toy.struct<tensor<*xf64>, tensor<*xf64>> -> tensor<*xf64>
    %12 = toy.constant dense<0.000000e+00> : tensor<f64>
    %13 = toy.check_index %11, %12 {axis = 0} : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %14 = toy.slice %11[%13] : tensor<*xf64> -> tensor<*xf64>
    %15 = toy.neg %14 : tensor<*xf64>
    %16 = toy.constant dense<4.000000e+00> : tensor<f64>
    %17 = toy.div %15, %16 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %18 = toy.update %8[%10] = %17 : tensor<*xf64> -> tensor<*xf64>
    %19 = toy.struct_insert %7, %18 {index = 1} : (!toy.struct<tensor<*xf64>, tensor<*xf64>>, tensor<*xf64>) -> !toy.struct<tensor<*xf64>, tensor<*xf64>>
    %20 = toy.struct_access %19[0] : !toy.struct<tensor<*xf64>, tensor<*xf64>> -> tensor<*xf64>
    %21 = toy.transpose(%20 : tensor<*xf64>) to tensor<*xf64>
    %22 = toy.matmul %21, %2 : (tensor<*xf64>, tensor<2x3xf64>) -> tensor<*xf64>
    %23 = toy.struct_access %19[1] : !toy.struct<tensor<*xf64>, tensor<*xf64>> -> tensor<*xf64>
    %24 = toy.matmul %2, %23 : (tensor<2x3xf64>, tensor<*xf64>) -> tensor<*xf64>
    %25 = toy.struct_access %3[1] : !toy.struct<tensor<*xf64>, tensor<*xf64>> -> tensor<*xf64>
    toy.print %22, %24, %25 : tensor<*xf64>, tensor<*xf64>, tensor<*xf64>
    %26 = toy.sum %2 : (tensor<2x3xf64>) -> tensor<*xf64>
    %27 = toy.constant dense<0.000000e+00> : tensor<f64>
    %28 = toy.mean %2, %27 : (tensor<2x3xf64>, tensor<f64>) -> tensor<*xf64>
    %29 = toy.constant dense<1.000000e+00> : tensor<f64>
    %30 = toy.max %2, %29 : (tensor<2x3xf64>, tensor<f64>) -> tensor<*xf64>
    %31 = toy.min %2 : (tensor<2x3xf64>) -> tensor<*xf64>
    %32 = toy.constant dense<3.000000e+00> : tensor<f64>
    %33 = toy.constant dense<2.000000e+00> : tensor<f64>
    %34 = toy.reshape_to %2, %32, %33 : (tensor<2x3xf64>, tensor<f64>, tensor<f64>) -> tensor<*xf64>
    %35 = toy.constant dense<1.000000e+00> : tensor<f64>
    %36 = toy.constant dense<1.000000e+00> : tensor<f64>
    %37 = toy.slice %34[%35:, :%36] : tensor<*xf64> -> tensor<*xf64>
    toy.print %26, %28, %30, %31, %37 : tensor<*xf64>, tensor<*xf64>, tensor<*xf64>, tensor<*xf64>, tensor<*xf64>
    %38 = toy.struct_access %19[1] : !toy.struct<tensor<*xf64>, tensor<*xf64>> -> tensor<*xf64>
    %39 = toy.constant dense<3.000000e+00> : tensor<f64>
    %40 = toy.ones %39 : (tensor<f64>) -> tensor<*xf64>
    %41 = toy.mul %38, %40 : tensor<*xf64>
    %42 = toy.abs %41 : tensor<*xf64>
    %43 = toy.mul %41, %41 : tensor<*xf64>
    %44 = toy.sqrt %43 : tensor<*xf64>
    %45 = toy.exp %41 : tensor<*xf64>
    %46 = toy.mul %41, %41 : tensor<*xf64>
    %47 = toy.log %46 : tensor<*xf64>
    %48 = toy.sin %41 : tensor<*xf64>
    %49 = toy.cos %41 : tensor<*xf64>
    %50 = toy.tanh %41 : tensor<*xf64>
    %51 = toy.floor %41 : tensor<*xf64>
    %52 = toy.constant dense<2.000000e+00> : tensor<f64>
    %53 = toy.mod %41, %52 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %54 = toy.stack %42, %44, %45, %47, %48, %49, %50, %51, %53 : tensor<*xf64>
    toy.print %54 : tensor<*xf64>
    %55 = toy.constant dense<3.000000e+00> : tensor<f64>
    %56 = toy.pow %41, %55 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %57 = toy.constant dense<1.000000e+00> : tensor<f64>
    %58 = toy.maximum %41, %57 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %59 = toy.constant dense<1.000000e+00> : tensor<f64>
    %60 = toy.minimum %41, %59 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %61 = toy.constant dense<0.000000e+00> : tensor<f64>
    %62 = toy.gt %41, %61 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %63 = toy.constant dense<9.000000e+00> : tensor<f64>
    %64 = toy.where %62, %41, %63 : (tensor<*xf64>, tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %65 = toy.constant dense<1.000000e+00> : tensor<f64>
    %66 = toy.lt %41, %65 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %67 = toy.constant dense<1.000000e+00> : tensor<f64>
    %68 = toy.ge %41, %67 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %69 = toy.constant dense<2.000000e+00> : tensor<f64>
    %70 = toy.eq %41, %69 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %71 = toy.constant dense<2.000000e+00> : tensor<f64>
    %72 = toy.ne %41, %71 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %73 = toy.stack %56, %58, %60, %64, %66, %68, %70, %72 : tensor<*xf64>
    toy.print %73 : tensor<*xf64>
    %74 = toy.constant dense<0.000000e+00> : tensor<f64>
    %75 = toy.constant dense<0.000000e+00> : tensor<f64>
    %76 = toy.check_bound %75 : (tensor<f64>) -> tensor<*xf64>
    %77 = toy.constant dense<2.000000e+00> : tensor<f64>
    %78 = toy.check_bound %77 : (tensor<f64>) -> tensor<*xf64>
    %79 = toy.for %76, %78, %74 : (tensor<*xf64>, tensor<*xf64>, tensor<f64>) -> tensor<*xf64> {
    ^bb0(%arg0: tensor<*xf64>, %arg1: tensor<*xf64>):
      %80 = toy.constant dense<1.000000e+00> : tensor<f64>
      %81 = toy.cast %80 : tensor<f64> to tensor<*xf64>
      %82 = toy.constant dense<2.000000e+00> : tensor<f64>
      %83 = toy.check_window %41, %arg0, %82 {axis = 0} : (tensor<*xf64>, tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
      %84 = toy.slice %41[%83 size %82] : tensor<*xf64> -> tensor<*xf64>
      toy.print %84 : tensor<*xf64>
      toy.yield %81 : tensor<*xf64>
    }
    %85 = toy.while %79 : (tensor<*xf64>) -> tensor<*xf64> {
    ^bb0(%arg2: tensor<*xf64>):
      %86 = toy.constant dense<2.000000e+00> : tensor<f64>
      %87 = toy.gt %arg2, %86 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
      %88 = toy.not %87 : tensor<*xf64>
      %89 = toy.if %88 : (tensor<*xf64>) -> tensor<*xf64> {
        %90 = toy.constant dense<5.000000e+00> : tensor<f64>
        %91 = toy.lt %arg2, %90 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
        %92 = toy.if %91 : (tensor<*xf64>) -> tensor<*xf64> {
          %93 = toy.constant dense<1.000000e+00> : tensor<f64>
          toy.yield %93 : tensor<f64>
        } else {
          %94 = toy.constant dense<0.000000e+00> : tensor<f64>
          %95 = toy.truth %94 : (tensor<f64>) -> tensor<*xf64>
          toy.yield %95 : tensor<*xf64>
        }
        %96 = toy.truth %92 : tensor<*xf64>
        toy.yield %96 : tensor<*xf64>
      } else {
        %97 = toy.constant dense<0.000000e+00> : tensor<f64>
        toy.yield %97 : tensor<f64>
      }
      toy.condition %89, %arg2 : tensor<*xf64>, tensor<*xf64>
    } do {
    ^bb0(%arg3: tensor<*xf64>):
      %98 = toy.constant dense<1.000000e+00> : tensor<f64>
      %99 = toy.add %arg3, %98 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
      toy.yield %99 : tensor<*xf64>
    }
    %100 = toy.constant dense<5.000000e+00> : tensor<f64>
    %101 = toy.generic_call @factorial(%100) : (tensor<f64>) -> tensor<*xf64>
    %102 = toy.constant dense<2.000000e+00> : tensor<f64>
    %103 = toy.generic_call @pad(%41, %102) : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %104 = toy.constant dense<1.000000e+00> : tensor<f64>
    %105 = toy.constant dense<2.000000e+00> : tensor<f64>
    %106 = toy.check_seed %104 : (tensor<f64>) -> tensor<*xf64>
    %107 = toy.random %106, %105 : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %108 = toy.constant dense<3.000000e+00> : tensor<f64>
    %109 = toy.launch %41, %108 {callee = "spread", grid = 1} : (tensor<*xf64>, tensor<f64>) -> tensor<*xf64>
    %110 = toy.constant dense<0.000000e+00> : tensor<f64>
    %111 = toy.generic_call @shift(%110) : (tensor<f64>) -> tensor<*xf64>
    toy.print %85, %101, %103, %107, %109, %111 : tensor<*xf64>, tensor<*xf64>, tensor<*xf64>, tensor<*xf64>, tensor<*xf64>, tensor<*xf64>
    toy.save %2 {path = "saved.npy"} : tensor<2x3xf64>
    %112 = toy.constant dense<2.000000e+00> : tensor<f64>
    %113 = toy.constant dense<3.000000e+00> : tensor<f64>
    %114 = toy.load %112, %113 {path = "saved.npy"} : (tensor<f64>, tensor<f64>) -> tensor<*xf64>
    toy.print %114 : tensor<*xf64>
    toy.generic_call @"~Guard"(%0) : (!toy.named_struct<"Guard" {id: tensor<*xf64>} destructor @"~Guard">) -> ()
    toy.return
  }
  toy.func private @"~Guard"(%arg0: !toy.named_struct<"Guard" {id: tensor<*xf64>} destructor @"~Guard">) {
    %0 = toy.struct_access %arg0[0] : !toy.named_struct<"Guard" {id: tensor<*xf64>} destructor @"~Guard"> -> tensor<*xf64>
    toy.print %0 {text = ["guard  ", ""]} : tensor<*xf64>
    toy.return
  }
}
