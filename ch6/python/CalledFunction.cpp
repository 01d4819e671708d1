// The function is not made the root itself, since it may call itself with other shapes. A root
// calls it, as `main` would have, and so a static argument is just a constant in that call.
#include "ch6/python/CalledFunction.h"

#include "ch2/dialect/TypeQuery.h"
#include "ch2/ir/Verifier.h"
#include "ch3/Structs.h"
#include "ch4/specialize/Specializer.h"

#include "llvm/Support/JSON.h"

namespace toy {

bool isForHost(const ast::FunctionDecl &function) {
  return function.target != ast::Target::Device && function.target != ast::Target::Kernel;
}

CalledFunction::CalledFunction(StringRef name, const Session &session) {
  if (auto named = session.definitions.find(name); named != session.definitions.end())
    for (const auto &function : named->second.functions)
      if (isForHost(*function) && (!decl || isLibrary(decl->origin)))
        decl = function;
  if (!decl)
    fail("there is no host function '" + name.str() + "'");
  reached = gatherReached({.functions = {decl}}, session.definitions);
}

LogicalResult CalledFunction::generate(IRGen &gen) const {
  Frontend &frontend = gen.frontend;
  if (failed(frontend.check()))
    return failure();
  auto refuseOwned = [&](Location loc, Kind kind) {
    if (isOwned(kind))
      frontend.diagnostics.error(loc, toy::describe(kind) +
                                          " is owned, so it cannot cross to or from "
                                          "a caller outside Toy");
  };
  for (const ast::VarDecl &parameter : decl->parameters)
    refuseOwned(parameter.loc, frontend.getKind(parameter));
  refuseOwned(decl->nameLoc, frontend.getResultKind(*decl));
  return gen.emitFile();
}

static llvm::json::Object layOut(Frontend &frontend, Kind kind, StringRef name) {
  if (!kind.isStruct())
    return llvm::json::Object{{"name", name}};
  llvm::json::Array fields;
  for (auto [i, field] : llvm::enumerate(getFieldKinds(frontend, kind)))
    fields.push_back(layOut(frontend, field, kind.decl ? kind.decl->fields[i].name : ""));
  return llvm::json::Object{{"name", name}, {"fields", std::move(fields)}};
}

LogicalResult CalledFunction::describe(Chapter6 &compiler, Module &module, raw_ostream &os) const {
  Frontend frontend(reached, compiler.language, module.getContext(), compiler.diagnostics);
  IRGen gen(frontend, module);
  if (failed(generate(gen)))
    return failure();
  llvm::json::Array parameters;
  for (auto [parameter, decidesShape] :
       llvm::zip(decl->parameters, findShapingParameters(module, gen.getFunction(*decl)))) {
    llvm::json::Object layout = layOut(frontend, frontend.getKind(parameter), parameter.name);
    layout["decidesShape"] = decidesShape;
    parameters.push_back(std::move(layout));
  }
  llvm::json::Object description{{"parameters", std::move(parameters)}};
  if (Kind result = frontend.getResultKind(*decl); !result.isNothing())
    description["result"] = layOut(frontend, result, "");
  os << llvm::json::Value(std::move(description));
  return success();
}

/// The type of a parameter whose generic type is `generic`, from the first of `given`.
static Type takeType(Context &context, Type generic, ArrayRef<toyc_type> &given) {
  if (isStruct(generic))
    return StructType::get(context, llvm::map_to_vector(getFieldTypes(generic), [&](Type field) {
                             return takeType(context, field, given);
                           }));
  const toyc_type &type = given.consume_front();
  if (type.constant)
    fail("a field of a struct cannot be static");
  if (type.element < 0 || type.element > TOYC_F32 || type.rank < 0)
    fail("an argument's type is not valid");
  Shape shape(type.shape, type.shape + type.rank);
  for (int64_t &size : shape)
    size = size == TOYC_DYNAMIC ? Dynamic : checkDimension(size);
  checkShapeLimits(shape);
  return TensorType::get(context, shape,
                         type.element == TOYC_F32 ? ElementType::F32 : ElementType::F64);
}

Function CalledFunction::generateRoot(Chapter6 &compiler, Module &module,
                                      const toyc_request &request) const {
  Context &context = module.getContext();
  Frontend frontend(reached, compiler.language, context, compiler.diagnostics);
  IRGen gen(frontend, module);
  if (failed(generate(gen)))
    return {};
  FunctionType generic = gen.getFunction(*decl).getType();
  ArrayRef<toyc_type> given(request.arguments, request.count);
  if (size_t wanted = getContents(generic.getInputs()).tensors; given.size() != wanted)
    fail("'" + decl->name.str() + "' takes " + countOf(wanted, "tensor") + ", not " +
         std::to_string(given.size()));

  // No Toy function has a dot in its name.
  Function root = Function::create(context, decl->nameLoc, decl->name.str() + ".entry",
                                   FunctionType::get(context, {}, {}));
  module.push_back(root);
  Block &body = root.addEntryBlock();
  gen.builder.setInsertionPointToEnd(body);
  Values arguments;
  for (auto [parameter, type] : llvm::zip(decl->parameters, generic.getInputs())) {
    if (!isStruct(type) && given.front().constant)
      arguments.push_back(gen.createNumber(parameter.loc, *given.consume_front().constant));
    else
      arguments.push_back(body.addArgument(takeType(context, type, given)));
  }
  gen.builder.setLoc(decl->nameLoc);
  Value result = gen.emitCall(*decl, arguments);
  gen.builder.create(ops::Return, result ? ArrayRef(result) : ArrayRef<Value>());
  root.setType(getTypes(body.getArguments()), generic.getResults());
  root.setPrivate(false);
  return succeeded(verify(module, compiler.diagnostics)) ? root : Function();
}

std::vector<SourceManager::File> CalledFunction::selectFiles(const SourceManager &sources) const {
  std::vector<Location> places = {decl->loc};
  auto addPlaces = [&](const auto &definitions) {
    for (const auto &definition : definitions)
      places.push_back(definition->loc);
  };
  addPlaces(reached.functions);
  addPlaces(reached.structs);
  addPlaces(reached.constants);

  std::vector<SourceManager::File> unused = sources.getFiles();
  std::vector<SourceManager::File> selected;
  for (Location place : places) {
    auto holder = llvm::find_if(unused, [&](SourceManager::File file) {
      return file.text.begin() <= place.getPointer() && place.getPointer() < file.text.end();
    });
    if (holder != unused.end()) {
      selected.push_back(*holder);
      unused.erase(holder);
    }
  }
  return selected;
}

} // namespace toy
