// One case for each promise that the storage uniquer makes.
#include "ch2/ir/Attributes.h"
#include "ch3/StructTypes.h"
#include "test/unit/Allocations.h"
#include "test/unit/Catch.h"
#include "test/unit/Uniquers.h"

#include <atomic>
#include <latch>
#include <thread>

namespace toy {
namespace {

/// What has happened to the storage below. It outlives the uniquer, to see its end.
struct Record {
  Record() { current = this; }
  ~Record() { current = nullptr; }

  static inline Record *current = nullptr;
  std::atomic<size_t> made = 0;
  std::vector<int> destroyed;
};

struct Plain : BaseStorage {
  static constexpr StringLiteral Name = "Plain";
  using Key = int;

  Plain(Arena &, Key key) : key(key) { ++Record::current->made; }
  static llvm::hash_code hash(Key key) { return llvm::hash_value(key); }
  bool matches(Key other) const { return key == other; }

  Key key;
};

struct Owning : Plain {
  using Plain::Plain;
  ~Owning() { Record::current->destroyed.push_back(key); }
};

struct OwningSingleton : BaseStorage, Singleton {
  static constexpr StringLiteral Name = "OwningSingleton";
  static constexpr int Mark = -1;

  OwningSingleton() { ++Record::current->made; }
  ~OwningSingleton() { Record::current->destroyed.push_back(Mark); }
};

template <typename Base> struct Colliding : Base {
  using Base::Base;
  static llvm::hash_code hash(int) { return 0; }
};

/// Link n gets link n - 1 while it is being constructed.
struct Link : Owning {
  using Key = std::pair<StorageUniquer *, int>;

  Link(Arena &arena, Key key)
      : Owning(arena, key.second),
        previous(key.second > 0 ? key.first->get<Link>({key.first, key.second - 1}) : nullptr) {}
  static llvm::hash_code hash(Key key) { return Owning::hash(key.second); }
  bool matches(Key other) const { return Owning::matches(other.second); }

  Link *previous;
};

} // namespace

TEST_CASE("Types and attributes are pointer-sized handles", "[uniquer]") {
  STATIC_REQUIRE(sizeof(Type) == sizeof(void *));
  STATIC_REQUIRE(sizeof(NamedStructType) == sizeof(void *));
  STATIC_REQUIRE(sizeof(Attribute) == sizeof(void *));
  STATIC_REQUIRE(std::is_trivially_copyable_v<Type>);
  STATIC_REQUIRE(std::is_trivially_copyable_v<Attribute>);

  Context context;
  Type type = TensorType::get(context, {2, 3});
  CHECK(type.cast<TensorType>().getStorage() == type.getStorage());
  CHECK_FALSE(type.dyn_cast<StructType>());
  CHECK_FALSE(Type().isa<TensorType>());
}

TEST_CASE("An equal key gives the same pointer, built once", "[uniquer]") {
  Record record;
  Context context;
  StorageUniquer &uniquer = context.getUniquer();
  auto *first = uniquer.get<Plain>(1);
  CHECK(uniquer.get<Plain>(1) == first);
  CHECK(uniquer.get<Plain>(2) != first);
  CHECK(record.made == 2);
  CHECK(uniquer.registerClass<Plain>().instances == 2);
  CHECK(uniquer.registerClass<Plain>().hits == 1);

  CHECK(TensorType::get(context, {2, 3}) == TensorType::get(context, {2, 3}));
  CHECK(TensorType::get(context, {2, 3}) != TensorType::get(context, {3, 2}));
  CHECK(TensorType::get(context, {}) != TensorType::getUnranked(context));
}

TEST_CASE("Storage is built in an arena, with a copy of what its key borrows", "[uniquer]") {
  Context context;
  Shape shape = {2, 3};
  auto type = TensorType::get(context, shape);
  shape[0] = 7;
  CHECK(type.getShape()[0] == 2);
  CHECK(context.getUniquer().registerClass<TensorTypeStorage>().bytes ==
        sizeof(TensorTypeStorage) + (2 * sizeof(int64_t)));

  // Only a full slab or a full table goes to the heap.
  constexpr int64_t Count = 10'000;
  size_t allocations = countAllocations([&] {
    for (int64_t size = 1; size <= Count; ++size)
      TensorType::get(context, size);
  });
  CHECK(allocations < Count / 10);
}

TEST_CASE("A hit allocates nothing", "[uniquer]") {
  // Every key is too long for a small vector or a short string to hide a copy of it.
  Context context;
  const std::string name(100, 'x');
  const std::vector<int64_t> shape(8, 2);
  const std::vector<Type> types(100, TensorType::getUnranked(context));
  const std::vector<Attribute> attributes(100, UnitAttr::get(context));
  std::vector<double> elements(256, 1);
  elements.back() = 2;
  auto getOneOfEach = [&] {
    DenseElementsAttr::get(context, TensorType::get(context, shape), elements);
    FunctionType::get(context, types, types);
    StructType::get(context, types);
    NamedStructType::get(context, name);
    NoneType::get(context);
    IntegerAttr::get(context, 42);
    StringAttr::get(context, name);
    ArrayAttr::get(context, attributes);
  };
  auto countArenaBytes = [&] {
    size_t bytes = 0;
    for (const StorageClass &storageClass : context.getUniquer().getClasses())
      bytes += storageClass.bytes;
    return bytes;
  };

  // The misses show that the counter can see an allocation.
  REQUIRE(countAllocations(getOneOfEach) > 0);
  size_t bytes = countArenaBytes();
  CHECK(countAllocations(getOneOfEach) == 0);
  CHECK(countArenaBytes() == bytes);
}

TEST_CASE("Non-trivial storage dies once, with its context, last made first", "[uniquer]") {
  Record record;
  {
    Context context;
    for (int key : {2, 3, 2, 1, 3})
      context.getUniquer().get<Owning>(key);
    CHECK(countPendingDestructors(context.getUniquer()) == 3);
    CHECK(record.destroyed.empty());
  }
  CHECK(record.made == 3);
  CHECK(record.destroyed == std::vector{1, 3, 2});
}

TEST_CASE("Singletons die once too, in their turn", "[uniquer]") {
  Record record;
  {
    StorageUniquer uniquer;
    uniquer.get<Owning>(1);
    auto *singleton = uniquer.get<OwningSingleton>();
    uniquer.get<Owning>(2);
    CHECK(uniquer.get<OwningSingleton>() == singleton);
  }
  CHECK(record.made == 3);
  CHECK(record.destroyed == std::vector{2, OwningSingleton::Mark, 1});
}

TEST_CASE("Storage that is destroyed early is not destroyed again", "[uniquer]") {
  Record record;
  {
    StorageUniquer uniquer;
    uniquer.get<Owning>(1);
    uniquer.destroyStorage();
    CHECK(uniquer.registerClass<Owning>().destructorsRun == 1);
  }
  CHECK(record.destroyed == std::vector{1});
}

TEST_CASE("Trivial storage costs nothing at teardown", "[uniquer]") {
  Record record;
  Context context;
  StorageUniquer &uniquer = context.getUniquer();
  uniquer.get<Plain>(1);
  auto scalar = TensorType::get(context, {});
  FunctionType::get(context, StructType::get(context, scalar), NoneType::get(context));
  ArrayAttr::get(context,
                 {UnitAttr::get(context), IntegerAttr::get(context, 1),
                  StringAttr::get(context, "text"), DenseElementsAttr::get(context, scalar, 1.0)});
  CHECK(countPendingDestructors(uniquer) == 0);

  uniquer.destroyStorage();
  REQUIRE(uniquer.getClasses().size() == 10);
  for (const StorageClass &storageClass : uniquer.getClasses()) {
    INFO(storageClass.name.str());
    CHECK(storageClass.destroy == nullptr);
    CHECK(storageClass.destructorsRun == 0);
  }
}

TEST_CASE("Getting is safe from many threads: 8 on the same 50,000 keys make 50,000", "[uniquer]") {
  constexpr int Threads = 8;
  constexpr int Keys = 50'000;
  Record record;
  {
    StorageUniquer uniquer;
    std::vector<std::vector<Owning *>> got(Threads, std::vector<Owning *>(Keys));
    std::latch start(Threads);
    std::vector<std::jthread> threads;
    threads.reserve(Threads);
    for (std::vector<Owning *> &mine : got)
      threads.emplace_back([&] {
        start.arrive_and_wait();
        for (int key = 0; key < Keys; ++key)
          mine[key] = uniquer.get<Owning>(key);
      });
    threads.clear();

    CHECK(record.made == Keys);
    CHECK(llvm::all_equal(got));
    CHECK(uniquer.registerClass<Owning>().hits == size_t(Threads - 1) * Keys);
  }
  CHECK(record.destroyed.size() == Keys);
}

TEST_CASE("Getting is safe from inside another storage's construction", "[uniquer]") {
  // Enough that the table grows, and the arena takes a new slab, under constructors still running.
  constexpr int Last = 1000;
  Record record;
  {
    StorageUniquer uniquer;
    std::vector<Link *> followed;
    for (Link *link = uniquer.get<Link>({&uniquer, Last}); link; link = link->previous)
      followed.push_back(link);
    std::vector<Link *> found;
    for (int key = Last; key >= 0; --key)
      found.push_back(uniquer.get<Link>({&uniquer, key}));
    CHECK(found == followed);
    CHECK(record.made == Last + 1);
    CHECK(uniquer.registerClass<Link>().bytes == (Last + 1) * sizeof(Link));
  }
  // Each link dies before the one that it points to.
  CHECK(record.destroyed.size() == Last + 1);
  CHECK(llvm::is_sorted(record.destroyed, std::greater()));
}

TEST_CASE("Colliding hashes stay distinct", "[uniquer]") {
  constexpr int Keys = 100;
  Record record;
  StorageUniquer uniquer;
  for (int round = 0; round < 2; ++round)
    for (int key = 0; key < Keys; ++key) {
      // These two agree in hash and in key, and differ only in class.
      Plain *plain = uniquer.get<Colliding<Plain>>(key);
      Plain *owning = uniquer.get<Colliding<Owning>>(key);
      CHECK(plain != owning);
      CHECK(plain->key == key);
      CHECK(owning->key == key);
    }
  CHECK(record.made == size_t(2) * Keys);
}

} // namespace toy
