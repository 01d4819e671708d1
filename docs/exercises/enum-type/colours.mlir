toy.func @paint(%arg0: !toy.enum<red, green, blue>) {
  toy.return
}
