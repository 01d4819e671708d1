toy.func @main() {
  %one = toy.constant dense<1.0> : tensor<f64>
  %a = toy.ones %one : (tensor<f64>) -> tensor<?xf64>
  %b = toy.constant dense<[10.0, 20.0]> : tensor<2xf64>
  %sum = toy.add %a, %b : (tensor<?xf64>, tensor<2xf64>) -> tensor<2xf64>
  toy.print %sum : tensor<2xf64>
  toy.return
}
